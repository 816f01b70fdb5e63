#pragma once

#include "tuner/search/search.hpp"

namespace lwstune {

// What each launch after a split's first costs the host, as measured on an NVIDIA driver.
constexpr Duration extra_piece_cost = std::chrono::microseconds(3);

// Whether a search of the divisors has left room for a split launch to win.
bool is_worth_splitting(const Problem& problem, const Finding& divisors);

// Goes on among sizes that do not divide the range. One of them wins only if it beats the best
// divisor, and then the baseline, on fresh samples.
Finding search_splits(const Problem& problem, Meter& meter, Level level, uint64_t seed,
                      Finding divisors);

}  // namespace lwstune
