#include "tuner/search/split_search.hpp"

#include "common/split.hpp"

namespace lwstune {
namespace {

// A quicker launch has less to gain from a split than the extra enqueues cost.
constexpr Duration quickest = 5 * extra_piece_cost;

}  // namespace

bool is_worth_splitting(const Problem& problem, const SearchResult& divisors) {
  return (divisors.reason == Reason::none || divisors.reason == Reason::no_gain) &&
         divisors.comparison.tuned > quickest &&
         !split_sizes(problem.global, problem.limits).empty();
}

SearchResult search_splits(const Problem& problem, Meter& meter, Level level, uint64_t seed,
                           SearchResult divisors) {
  Problem splits = problem;
  splits.baseline = divisors.candidate;
  if (divisors.candidate != problem.baseline) splits.original = problem.baseline;
  splits.candidates = candidates_of(split_sizes(problem.global, problem.limits), Cover::split);
  drop_sizes_past_crash(splits);
  // A CPU driver compiles for the local work size of each NDRange in a split, so try fewer.
  if (problem.type == DeviceType::cpu && level == Level::normal) level = Level::fast;
  const SearchResult found = search(splits, meter, level, seed);
  divisors.landscape.add(found.landscape);
  divisors.is_complete = divisors.is_complete && found.is_complete;
  divisors.is_noisy = divisors.is_noisy || found.is_noisy;
  if (found.reason == Reason::out_of_time && divisors.reason != Reason::none)
    divisors.reason = found.reason;
  if (found.reason != Reason::none) return divisors;
  divisors.candidate = found.candidate;
  divisors.reason = Reason::none;
  divisors.comparison = found.comparison;
  return divisors;
}

}  // namespace lwstune
