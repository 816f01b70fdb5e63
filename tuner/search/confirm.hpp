#pragma once

#include "core/result.hpp"
#include "tuner/search/sampler.hpp"

namespace lwstune {

// A smaller gain is not worth a changed launch, and seldom survives into the real program.
constexpr double least_gain = 1.015;

struct Duel {
  Comparison comparison;
  bool wins = false;
  bool loses = false;
};

// Times a size against the baseline on fresh samples, in turn, until the answer is clear. The
// samples that chose the size play no part, since the luckiest of many always looks good. `noise`
// is the deviation that a sample's logarithm is expected to have.
Duel confirm(const Problem& problem, Sampler& sampler, const Size& local, size_t most_pairs,
             double noise);

}  // namespace lwstune
