#pragma once

#include <cstdint>
#include <vector>

#include "core/names.hpp"
#include "core/size.hpp"
#include "core/units.hpp"

namespace lwstune {

// What came of running a size. Anything but `ok` bars it.
enum class Status : uint8_t { ok, refused, unbuilt, untimed, wrong, crashed, hung };
constexpr std::array<std::string_view, 7> names(Status /*tag*/) {
  return {"ok", "refused", "unbuilt", "untimed", "wrong", "crashed", "hung"};
}

struct Timing {
  Size local;
  Status status = Status::ok;
  std::vector<Duration> samples;
};

// Every sample taken for a launch, by local size.
struct Landscape {
  size_t max_group = 0;
  size_t preferred_multiple = 1;
  std::vector<Timing> timings;

  const Timing* find(const Size& local) const;
  // Adds the size if it is new.
  Timing& at(const Size& local);
  size_t launches() const;
  Duration device_time() const;
  // The least median of a size that is not barred; zero if there is none.
  Duration best_time() const;
};

// Zero for no samples.
Duration median(std::vector<Duration> samples);

}  // namespace lwstune
