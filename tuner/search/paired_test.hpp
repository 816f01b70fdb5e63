#pragma once

#include "common/result.hpp"
#include "tuner/search/sampler.hpp"

namespace lwstune {

// A smaller gain is not worth a changed launch, and seldom survives into the real program.
constexpr double least_gain = 1.015;

struct PairedTest {
  Comparison comparison;
  bool wins = false;
  bool loses = false;
};

// Times a candidate and the baseline alternately, until the answer is clear. The samples that chose
// the candidate are not reused, since the luckiest of many always looks good. `noise` is the
// expected standard deviation of log(time).
PairedTest confirm(const Problem& problem, Sampler& sampler, const Candidate& baseline,
                   const Candidate& candidate, size_t most_pairs, double noise);

// Whether samples scatter as they do when something else is using the device.
bool is_noisy(const Problem& problem, const Sampler& sampler);

}  // namespace lwstune
