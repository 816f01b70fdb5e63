#pragma once

#include "tuner/search/strategy.hpp"

namespace lwstune {

struct Finding {
  Size local;                    // The baseline unless the reason is `none`.
  Reason reason = Reason::none;  // Why nothing was won.
  Comparison comparison;
  Landscape landscape;
  bool is_complete = true;  // False if time ran out first.
};

// Samples the candidates that promise most, confirms the leader against the baseline and verifies
// it. The same seed and samples give the same finding.
Finding search(const Problem& problem, Meter& meter, Level level, uint64_t seed);
Finding search(const Problem& problem, Meter& meter, Level level, uint64_t seed,
               const Strategy& strategy);

}  // namespace lwstune
