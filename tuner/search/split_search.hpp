// Searches split launches: several NDRanges, so the local work size need not divide the global.
#pragma once

#include "tuner/search/search.hpp"

namespace lwstune {

// The cost to the host of each extra enqueue in a split launch, as measured on an NVIDIA driver.
constexpr Duration extra_piece_cost = std::chrono::microseconds(3);

// Whether a split launch could still win. `divisors` is the result of searching the local work
// sizes that divide the global work size.
bool is_worth_splitting(const Problem& problem, const SearchResult& divisors);

// Continues the search with local work sizes that do not divide the global work size. One wins only
// if it beats the best divisor, and then the baseline, on fresh samples.
SearchResult search_splits(const Problem& problem, Meter& meter, Level level, uint64_t seed,
                           SearchResult divisors);

}  // namespace lwstune
