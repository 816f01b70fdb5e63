#pragma once

#include "tuner/search/pick_winner.hpp"
#include "tuner/search/strategy.hpp"

namespace lwstune {

// Sets the candidates to the local work sizes that `fit` allows; if `only` is not empty, to those
// of its sizes that `fit` allows.
void set_candidates(Problem& problem, Fit fit, const std::vector<Size>& only);
// On a CPU, drops candidates with at least as many work-items in a work-group as one that crashed:
// the likely cause is a stack overflow, which larger work-groups would repeat.
void drop_sizes_past_crash(Problem& problem);

// Finds the fastest local work size among the problem's candidates. The same seed and samples give
// the same result.
SearchResult search(const Problem& problem, Meter& meter, Level level, uint64_t seed);
SearchResult search(const Problem& problem, Meter& meter, Level level, uint64_t seed,
                    const Strategy& strategy);

// Only the exploring part of a search: the candidate that looks fastest, neither confirmed nor
// verified.
std::optional<Candidate> find_leader(const Problem& problem, Sampler& sampler,
                                     const Strategy& strategy);

// For a second search, whose candidates must beat the first one's winner and then the baseline.
Problem problem_after(Problem problem, const SearchResult& first);
SearchResult combined(SearchResult first, const SearchResult& second);

}  // namespace lwstune
