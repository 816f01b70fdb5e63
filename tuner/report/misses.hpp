#pragma once

#include "store/database/layered_store.hpp"
#include "store/spool/journal.hpp"

namespace lwstune {

// How a launch differs from the nearest thing that the stores have, closest first.
enum class Difference : uint8_t {
  settings,
  local_size,
  global_size,
  driver,
  device,
  options,
  source,
  not_tuned
};

constexpr std::array<std::string_view, 8> names(Difference /*tag*/) {
  return {"settings", "local size", "global size", "driver",
          "device",   "options",    "source",      "not tuned"};
}

struct Miss {
  Result launch;
  Difference why = Difference::not_tuned;
};

// The launches in a journal of `run --stats`, most frequent first.
std::vector<Miss> explain_misses(const Journal& journal, const LayeredStore& stores);

}  // namespace lwstune
