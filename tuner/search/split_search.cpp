#include "tuner/search/split_search.hpp"

#include "core/split.hpp"
#include "tuner/search/confirm.hpp"

namespace lwstune {
namespace {

// A quicker launch has less to gain than its extra pieces cost.
constexpr Duration quickest = 5 * extra_piece_cost;
constexpr size_t most_pairs = 24;
constexpr double usual_noise = 0.02;

void add_samples(Landscape& landscape, const Landscape& more) {
  for (const Timing& timing : more.timings) {
    Timing& known = landscape.at(timing.local);
    known.status = std::max(known.status, timing.status);
    known.samples.insert(known.samples.end(), timing.samples.begin(), timing.samples.end());
  }
}

}  // namespace

bool is_worth_splitting(const Problem& problem, const Finding& divisors) {
  return (divisors.reason == Reason::none || divisors.reason == Reason::no_gain) &&
         divisors.comparison.tuned > quickest &&
         !split_sizes(problem.global, problem.limits).empty();
}

Finding search_splits(const Problem& problem, Meter& meter, Level level, uint64_t seed,
                      Finding divisors) {
  Problem splits = problem;
  splits.baseline = divisors.local;
  splits.candidates = split_sizes(problem.global, problem.limits);
  drop_doomed_sizes(splits);
  // On a CPU each piece's size costs a compile.
  if (problem.type == DeviceType::cpu && level == Level::normal) level = Level::fast;
  Finding found = search(splits, meter, level, seed);
  add_samples(divisors.landscape, found.landscape);
  divisors.is_complete = divisors.is_complete && found.is_complete;
  divisors.is_noisy = divisors.is_noisy || found.is_noisy;
  if (found.reason == Reason::out_of_time && divisors.reason != Reason::none)
    divisors.reason = found.reason;
  if (found.reason != Reason::none) return divisors;
  if (divisors.local != problem.baseline) {
    Sampler sampler(problem, meter);
    const Duel duel = confirm(problem, sampler, found.local, most_pairs, usual_noise);
    if (!duel.wins) return divisors;
    found.comparison = duel.comparison;
  }
  divisors.local = found.local;
  divisors.reason = Reason::none;
  divisors.comparison = found.comparison;
  return divisors;
}

}  // namespace lwstune
