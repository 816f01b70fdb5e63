#pragma once

#include "tuner/search/sampler.hpp"
#include "tuner/search/strategy.hpp"

namespace lwstune {

struct Finding {
  Size local;                    // The baseline unless the reason is `none`.
  Reason reason = Reason::none;  // Why nothing was won.
  Comparison comparison;
  Landscape landscape;
  bool is_complete = true;  // False if time ran out first.
  bool is_noisy = false;    // Something else was using the device.
};

// Widens the candidates to what a caller's `fit` allows, and narrows them to its list if it has
// one.
void allow(Problem& problem, Fit fit, const std::vector<Size>& only);
// A CPU driver that ran out of stack at one size will at any larger one.
void drop_doomed_sizes(Problem& problem);
// Whether samples scatter as they do when something else is using the device.
bool is_noisy(const Problem& problem, const Sampler& sampler);

// Samples the candidates that promise most, confirms the leader against the baseline and verifies
// it. The same seed and samples give the same finding.
Finding search(const Problem& problem, Meter& meter, Level level, uint64_t seed);
Finding search(const Problem& problem, Meter& meter, Level level, uint64_t seed,
               const Strategy& strategy);

}  // namespace lwstune
