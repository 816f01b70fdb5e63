#pragma once

#include <cstdint>
#include <vector>

#include "common/candidate.hpp"
#include "common/names.hpp"
#include "common/units.hpp"

namespace lwstune {

// The outcome of running a candidate. Anything but `ok` disqualifies it.
enum class Status : uint8_t { ok, refused, unbuilt, untimed, wrong, crashed, hung };
constexpr std::array<std::string_view, 7> names(Status /*tag*/) {
  return {"ok", "refused", "unbuilt", "untimed", "wrong", "crashed", "hung"};
}

struct Timing {
  Candidate candidate;
  Status status = Status::ok;
  std::vector<Duration> samples;
};

// All the times that were measured while tuning one configuration, by candidate.
struct Landscape {
  size_t max_group = 0;
  size_t preferred_multiple = 1;
  std::vector<Timing> timings;
  Values reference;  // The baseline's parameter values, if the kernel has parameters.

  const Timing* find(const Candidate& candidate) const;
  // Adds the candidate if it is new.
  Timing& at(const Candidate& candidate);
  // Adds the samples of a later search.
  void add(const Landscape& more);
  size_t launches() const;
  Duration device_time() const;
  // The lowest median time among the `ok` candidates; zero if there is none.
  Duration best_time() const;
};

// Zero for no samples.
Duration median(std::vector<Duration> samples);

}  // namespace lwstune
