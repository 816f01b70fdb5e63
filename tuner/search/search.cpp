#include "tuner/search/search.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "common/random.hpp"
#include "common/split.hpp"
#include "tuner/search/paired_test.hpp"
#include "tuner/search/size_model.hpp"

namespace lwstune {
namespace {

// The device counts as still warming up while a launch is this much faster than the one before.
constexpr double rising = 1.04;
constexpr size_t longest_warm_up = 30;
// On a CPU, samples are noisy and cost little beside the compile for a new size, so take several.
constexpr size_t first_samples_on_cpu = 4;
// A size this much slower than the best gets only two of those samples.
constexpr double hopeless = 2;

// The timing model's noise weighs as much as this many samples when averaged with measured noise.
constexpr double expected_noise_weight = 3;
constexpr size_t exhaustive_finalists = 12;

// Samples the local work sizes that SizeModel proposes, or all of them at the exhaustive level.
class SizeExplorer : public Explorer {
 public:
  SizeExplorer(const Problem& problem, Sampler& sampler, Level level, uint64_t seed,
               const Strategy& strategy)
      : problem_(problem),
        sampler_(sampler),
        level_(level),
        strategy_(strategy),
        model_(problem, strategy),
        random_(seed) {}

  SearchResult run() {
    level_ == Level::exhaustive ? sweep() : start();
    return pick_winner(problem_, sampler_, *this,
                       {strategy_.effort.most_pairs, level_ != Level::fast});
  }

  std::optional<Candidate> find_leader() {
    start();
    return explore();
  }

 private:
  std::optional<Candidate> next_leader() override {
    return level_ == Level::exhaustive ? race() : explore();
  }

  double noise() const override {
    const Noise seen = sampler_.noise();
    const auto evidence = static_cast<double>(seen.evidence);
    return std::lerp(strategy_.timing.noise_at(best_), seen.deviation,
                     evidence / (evidence + expected_noise_weight));
  }

  void warm_up(const Candidate& candidate) {
    std::optional<Duration> before = sampler_.take(candidate);
    for (size_t runs = 1; before && runs < longest_warm_up && !sampler_.is_out_of_time() &&
                          (candidate == problem_.baseline || !sampler_.is_far_slower(candidate));
         ++runs) {
      const std::optional<Duration> now = sampler_.take(candidate);
      if (!now ||
          *before < scaled(*now, rising) + 2 * Duration(std::lround(strategy_.timing.jitter_ns)))
        break;
      sampler_.forget_warm_up(candidate);
      before = now;
    }
  }

  // Samples one candidate and updates the model.
  void visit(size_t index) {
    const Candidate& candidate = problem_.candidates[index];
    const bool is_new = !model_.is_sampled(index);
    const size_t before = is_new ? 0 : sampler_.count(candidate);
    // The first size is the best guess, and so the cheapest to warm up the device with.
    best_ == Duration{} ? warm_up(candidate) : void(sampler_.take(candidate));
    // A size's first run on a CPU also pays for loading its code, so even a slow one gets another.
    while (
        new_size_cost(problem_) > Duration{} && sampler_.count(candidate) < first_samples_on_cpu &&
        !sampler_.is_far_slower(candidate) && !sampler_.is_out_of_time() &&
        (sampler_.count(candidate) < 2 || sampler_.estimate(candidate) < scaled(best_, hopeless))) {
      if (!sampler_.take(candidate)) break;
    }
    if (sampler_.status(candidate) != Status::ok) return model_.exclude(index);
    const Duration time = sampler_.estimate(candidate);
    best_ = best_ == Duration{} ? time : std::min(best_, time);
    model_.observe(index, time, sampler_.count(candidate) - before, noise());
    if (sampler_.is_far_slower(candidate)) model_.retire(index);
    tried_ += is_new ? 1 : 0;
  }

  size_t nearest_candidate(const Size& hint) const {
    const auto nearest = std::ranges::min_element(
        problem_.candidates, {},
        [&](const Candidate& other) { return doublings_apart(other.local, hint); });
    return static_cast<size_t>(nearest - problem_.candidates.begin());
  }

  // Samples the sizes nearest to the hints, before the model proposes any.
  void start() {
    const std::vector<Candidate>& sizes = problem_.candidates;
    for (size_t index = 0; index < sizes.size(); ++index) {
      if (sampler_.status(sizes[index]) != Status::ok) model_.exclude(index);
    }
    std::vector<Size> hints = problem_.hints;
    // The host's own local work size has to be run anyway, and is often a good guess.
    if (std::ranges::count(sizes, problem_.baseline) > 0) hints.push_back(problem_.baseline.local);
    for (const Size& hint : hints) {
      if (sizes.empty() || sampler_.is_out_of_time()) return;
      const size_t index = nearest_candidate(hint);
      if (model_.is_open(index) && !model_.is_sampled(index)) visit(index);
    }
  }

  std::optional<Candidate> explore() {
    const Effort& effort = strategy_.effort;
    for (;;) {
      Proposals proposals = model_.propose(noise());
      if (tried_ >= effort.most_sizes) proposals.fresh.reset();
      const auto worth = [](const std::optional<Proposal>& next) {
        return next ? next->worth : -HUGE_VAL;
      };
      const bool is_early = proposals.fresh && tried_ < effort.fewest_sizes;
      const auto& next = is_early || worth(proposals.fresh) > worth(proposals.again)
                             ? proposals.fresh
                             : proposals.again;
      if (next && (is_early || next->worth >= effort.least_worth) && !sampler_.is_out_of_time()) {
        visit(next->index);
      } else {
        return proposals.leader ? std::optional(problem_.candidates[*proposals.leader])
                                : std::nullopt;
      }
    }
  }

  // Samples every size twice and those near the best more often, which also gives a full recording.
  void sweep() {
    warm_up(problem_.baseline);
    if (sampler_.status(problem_.baseline) != Status::ok) return;
    std::vector<Candidate> sizes = problem_.candidates;
    if (problem_.baseline.local.is_null()) sizes.push_back(problem_.baseline);
    for (const double within : {HUGE_VAL, HUGE_VAL, 1.5, 1.5, 1.25, 1.25}) {
      const Duration best = sampler_.landscape().best_time();
      sample_each(sizes, [&](const Candidate& candidate) {
        return ratio(sampler_.estimate(candidate), best) < within;
      });
    }
  }

  template <class Wanted>
  void sample_each(std::vector<Candidate> sizes, const Wanted& is_wanted) {
    for (size_t left = sizes.size(); left > 0 && !sampler_.is_out_of_time(); --left) {
      std::swap(sizes[left - 1], sizes[random_.below(left)]);
      if (is_wanted(sizes[left - 1])) sampler_.take(sizes[left - 1]);
    }
  }

  // Samples the fastest few sizes in shuffled rounds, and returns the fastest.
  std::optional<Candidate> race() {
    const size_t enough = strategy_.effort.most_samples;
    for (size_t round = 0; round < enough; ++round) {
      std::vector<Candidate> finalists = sampler_.ranking();
      finalists.resize(std::min(finalists.size(), exhaustive_finalists));
      sample_each(finalists, [&](const Candidate& candidate) {
        return sampler_.count(candidate) < enough && !sampler_.is_far_slower(candidate);
      });
    }
    const std::vector<Candidate> ranking = sampler_.ranking();
    return ranking.empty() ? std::nullopt : std::optional(ranking.front());
  }

  // Gives the model the paired test's samples, so that they inform the choice of the next leader.
  void learn(const Candidate& leader, uint32_t pairs) override {
    if (level_ == Level::exhaustive) return;
    const size_t index = nearest_candidate(leader.local);
    if (sampler_.status(leader) != Status::ok) return model_.exclude(index);
    if (pairs > 0) model_.observe(index, sampler_.estimate(leader), pairs, noise());
  }

  const Problem& problem_;
  Sampler& sampler_;
  Level level_;
  const Strategy& strategy_;
  SizeModel model_;
  Random random_;
  Duration best_{};
  size_t tried_ = 0;
};

}  // namespace

void set_candidates(Problem& problem, Fit fit, const std::vector<Size>& only) {
  std::vector<Size> sizes;
  if (only.empty()) {
    sizes = legal_sizes(problem.global, problem.limits);
    if (fit != Fit::exact)
      std::ranges::copy(non_dividing_sizes(problem.global, problem.limits),
                        std::back_inserter(sizes));
  }
  for (const Size& local : std::set(only.begin(), only.end())) {
    if (!local.is_null() && fits(local, problem.limits) &&
        Candidate{local, cover_of(fit)}.can_cover(problem.global))
      sizes.push_back(local);
  }
  problem.baseline.cover = cover_of(fit);
  problem.candidates = candidates_of(sizes, cover_of(fit));
}

void drop_sizes_past_crash(Problem& problem) {
  for (const Timing& barred : problem.barred) {
    if (problem.type != DeviceType::cpu || barred.status != Status::crashed ||
        barred.candidate.specialization)
      continue;
    std::erase_if(problem.candidates, [&](const Candidate& candidate) {
      return candidate.local.items() >= barred.candidate.local.items();
    });
  }
}

SearchResult search(const Problem& problem, Meter& meter, Level level, uint64_t seed,
                    const Strategy& strategy) {
  if (level == Level::none) return {problem.baseline, Reason::not_tuned_yet};
  Sampler sampler(problem, meter);
  return SizeExplorer(problem, sampler, level, seed, strategy).run();
}

std::optional<Candidate> find_leader(const Problem& problem, Sampler& sampler,
                                     const Strategy& strategy) {
  return SizeExplorer(problem, sampler, Level::normal, 1, strategy).find_leader();
}

SearchResult search(const Problem& problem, Meter& meter, Level level, uint64_t seed) {
  return search(problem, meter, level, seed, strategy_for(problem, level));
}

Problem problem_after(Problem problem, const SearchResult& first) {
  if (first.candidate != problem.baseline)
    problem.original = std::exchange(problem.baseline, first.candidate);
  problem.candidates.clear();
  return problem;
}

SearchResult combined(SearchResult first, const SearchResult& second) {
  first.landscape.add(second.landscape);
  first.is_complete = first.is_complete && second.is_complete;
  first.is_noisy = first.is_noisy || second.is_noisy;
  if (second.reason == Reason::out_of_time && first.reason != Reason::none)
    first.reason = second.reason;
  if (second.reason != Reason::none) return first;
  first.candidate = second.candidate;
  first.reason = Reason::none;
  first.comparison = second.comparison;
  return first;
}

}  // namespace lwstune
