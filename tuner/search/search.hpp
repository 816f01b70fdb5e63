#pragma once

#include "core/result.hpp"
#include "tuner/search/meter.hpp"

namespace lwstune {

struct Finding {
  Size local;                    // The baseline unless the reason is `none`.
  Reason reason = Reason::none;  // Why nothing was won.
  Comparison comparison;
  Landscape landscape;
  bool is_complete = true;  // False if time ran out first.
};

// Explores the candidates, races the closest, verifies the leader and confirms it against the
// baseline. The same seed and samples give the same finding.
Finding search(const Problem& problem, Meter& meter, Level level, uint64_t seed);

struct Effort {
  size_t fewest_sizes;
  size_t most_sizes;
  double least_worth;  // Exploring stops when no size is expected to add this much speed.
  size_t finalists;
  size_t race_samples;  // The most that one finalist gets.
  size_t most_pairs;
};
extern Effort efforts[5];  // CALIBRATION
}  // namespace lwstune
