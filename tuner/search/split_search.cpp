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
  Problem splits = problem_after(problem, divisors);
  splits.candidates = candidates_of(split_sizes(problem.global, problem.limits), Cover::split);
  drop_sizes_past_crash(splits);
  // A CPU driver compiles for the local work size of each NDRange in a split, so try fewer.
  if (problem.type == DeviceType::cpu && level == Level::normal) level = Level::fast;
  return combined(std::move(divisors), search(splits, meter, level, seed));
}

}  // namespace lwstune
