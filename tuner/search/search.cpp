#include "tuner/search/search.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/random.hpp"
#include "core/split.hpp"
#include "tuner/search/confirm.hpp"
#include "tuner/search/model.hpp"

namespace lwstune {
namespace {

// A clock counts as rising while a launch is this much faster than the one before.
constexpr double rising = 1.04;
constexpr size_t longest_warm_up = 30;
// Where a new size costs a compile, samples are nearly free beside it and the cores are shared.
constexpr size_t first_samples_on_cpu = 4;
// A size this much slower than the best is not sampled again.
constexpr double hopeless = 2;
// A kernel for which this many leaders give wrong output is left alone.
constexpr size_t most_wrong_leaders = 6;
// The samples that the expected noise counts for, against the noise that is seen.
constexpr double expected_noise_weight = 3;
constexpr size_t exhaustive_finalists = 12;

// A device counts as busy when its samples scatter this many times more than a quiet one's.
constexpr double busy_noise = 3;
constexpr double harmless_noise = 0.05;

double expected_noise(const Clockwork& clockwork, Duration time) {
  const double jitter =
      time > Duration{} ? clockwork.jitter_ns / static_cast<double>(time.count()) : 0;
  return std::hypot(clockwork.scatter, jitter);
}

class Search {
 public:
  Search(const Problem& problem, Meter& meter, Level level, uint64_t seed, const Strategy& strategy)
      : problem_(problem),
        sampler_(problem, meter),
        level_(level),
        strategy_(strategy),
        model_(problem, strategy),
        random_(seed) {}

  Finding run() {
    Finding finding{problem_.baseline, Reason::not_tuned_yet};
    if (level_ != Level::none) {
      level_ == Level::exhaustive ? sweep() : start();
      finding.reason = decide(finding);
    }
    if (finding.reason != Reason::none) {
      const Duration baseline = sampler_.estimate(problem_.baseline);
      finding.comparison = {baseline, baseline};
    }
    finding.landscape = sampler_.landscape();
    finding.is_noisy = is_noisy(problem_, sampler_);
    return finding;
  }

 private:
  double noise() const {
    const Noise seen = sampler_.noise();
    const auto evidence = static_cast<double>(seen.evidence);
    return std::lerp(expected_noise(strategy_.clockwork, best_), seen.deviation,
                     evidence / (evidence + expected_noise_weight));
  }

  void warm_up(const Size& local) {
    std::optional<Duration> before = sampler_.take(local);
    for (size_t runs = 1; before && runs < longest_warm_up && !sampler_.is_out_of_time(); ++runs) {
      const std::optional<Duration> now = sampler_.take(local);
      if (!now ||
          *before < scaled(*now, rising) + 2 * Duration(std::lround(strategy_.clockwork.jitter_ns)))
        break;
      sampler_.forget_warm_up(local);
      before = now;
    }
  }

  void visit(size_t index) {
    const Size& local = problem_.candidates[index];
    const bool is_new = !model_.is_sampled(index);
    const size_t before = is_new ? 0 : sampler_.count(local);
    // The likeliest size is the cheapest to warm the device with.
    best_ == Duration{} ? warm_up(local) : void(sampler_.take(local));
    // A size's first run on a CPU also pays for loading its code, so even a slow one gets another.
    while (new_size_cost(problem_) > Duration{} && sampler_.count(local) < first_samples_on_cpu &&
           !sampler_.is_out_of_time() &&
           (sampler_.count(local) < 2 || sampler_.estimate(local) < scaled(best_, hopeless))) {
      if (!sampler_.take(local)) break;
    }
    if (sampler_.status(local) != Status::ok) return model_.exclude(index);
    const Duration time = sampler_.estimate(local);
    best_ = best_ == Duration{} ? time : std::min(best_, time);
    model_.observe(index, time, sampler_.count(local) - before, noise());
    tried_ += is_new ? 1 : 0;
  }

  size_t nearest_candidate(const Size& hint) const {
    const auto nearest = std::ranges::min_element(
        problem_.candidates, {}, [&](const Size& local) { return doublings_apart(local, hint); });
    return static_cast<size_t>(nearest - problem_.candidates.begin());
  }

  void start() {
    const std::vector<Size>& sizes = problem_.candidates;
    for (size_t index = 0; index < sizes.size(); ++index) {
      if (sampler_.status(sizes[index]) != Status::ok) model_.exclude(index);
    }
    std::vector<Size> hints = problem_.hints;
    // A size that the caller chose has to be run anyway, and is often a good guess.
    if (std::ranges::count(sizes, problem_.baseline) > 0) hints.push_back(problem_.baseline);
    for (const Size& hint : hints) {
      if (sizes.empty() || sampler_.is_out_of_time()) return;
      const size_t index = nearest_candidate(hint);
      if (model_.is_open(index) && !model_.is_sampled(index)) visit(index);
    }
  }

  std::optional<Size> explore() {
    const Effort& effort = strategy_.effort;
    for (;;) {
      Advice advice = model_.advise(noise());
      if (tried_ >= effort.most_sizes) advice.fresh.reset();
      const auto worth = [](const std::optional<Proposal>& next) {
        return next ? next->worth : -HUGE_VAL;
      };
      const bool is_early = advice.fresh && tried_ < effort.fewest_sizes;
      const auto& next =
          is_early || worth(advice.fresh) > worth(advice.again) ? advice.fresh : advice.again;
      if (next && (is_early || next->worth >= effort.least_worth) && !sampler_.is_out_of_time()) {
        visit(next->index);
      } else {
        return advice.leader ? std::optional(problem_.candidates[*advice.leader]) : std::nullopt;
      }
    }
  }

  // Twice over everything, then the closer sizes again, which also makes a useful recording.
  void sweep() {
    warm_up(problem_.baseline);
    if (sampler_.status(problem_.baseline) != Status::ok) return;
    std::vector<Size> sizes = problem_.candidates;
    if (problem_.baseline.is_null()) sizes.push_back(problem_.baseline);
    for (const double within : {HUGE_VAL, HUGE_VAL, 1.5, 1.5, 1.25, 1.25}) {
      const Duration best = sampler_.landscape().best_time();
      sample_each(
          sizes, [&](const Size& local) { return ratio(sampler_.estimate(local), best) < within; });
    }
  }

  template <class Wanted>
  void sample_each(std::vector<Size> sizes, const Wanted& is_wanted) {
    for (size_t left = sizes.size(); left > 0 && !sampler_.is_out_of_time(); --left) {
      std::swap(sizes[left - 1], sizes[random_.below(left)]);
      if (is_wanted(sizes[left - 1])) sampler_.take(sizes[left - 1]);
    }
  }

  std::optional<Size> race() {
    const size_t enough = strategy_.effort.most_samples;
    for (size_t round = 0; round < enough; ++round) {
      std::vector<Size> finalists = sampler_.ranking();
      finalists.resize(std::min(finalists.size(), exhaustive_finalists));
      sample_each(finalists, [&](const Size& local) { return sampler_.count(local) < enough; });
    }
    const std::vector<Size> ranking = sampler_.ranking();
    return ranking.empty() ? std::nullopt : std::optional(ranking.front());
  }

  // The confirmation's samples are the best evidence there is, should another leader be needed.
  void learn_from(const Size& leader, uint32_t pairs) {
    if (level_ == Level::exhaustive) return;
    const size_t index = nearest_candidate(leader);
    if (sampler_.status(leader) != Status::ok) return model_.exclude(index);
    if (pairs > 0) model_.observe(index, sampler_.estimate(leader), pairs, noise());
  }

  Reason baseline_trouble() {
    if (sampler_.count(problem_.baseline) == 0) sampler_.take(problem_.baseline);
    const Status status = sampler_.status(problem_.baseline);
    if (status == Status::ok) return Reason::none;
    return status == Status::untimed ? Reason::no_timer : Reason::baseline_failed;
  }

  Reason decide(Finding& finding) {
    size_t wrong = 0;
    for (std::optional<Size> beaten; wrong < most_wrong_leaders;) {
      const std::optional<Size> leader = level_ == Level::exhaustive ? race() : explore();
      finding.is_complete = !sampler_.is_out_of_time();
      if (!leader || leader == problem_.baseline || leader == beaten) break;
      const Duel duel = confirm(problem_, sampler_, *leader, strategy_.effort.most_pairs, noise());
      if (const Reason trouble = baseline_trouble(); trouble != Reason::none) return trouble;
      if (duel.wins && sampler_.verify(*leader)) {
        finding.local = *leader;
        finding.comparison = duel.comparison;
        return Reason::none;
      }
      learn_from(*leader, duel.comparison.pairs);
      if (sampler_.status(*leader) == Status::wrong) ++wrong;
      if (sampler_.status(*leader) != Status::ok) continue;
      // Its fresh samples may have shown the lead to be false, so one other leader gets a turn.
      if (beaten || level_ == Level::fast || !has_rival(*leader)) break;
      beaten = leader;
    }
    if (const Reason trouble = baseline_trouble(); trouble != Reason::none) return trouble;
    if (wrong > 0) return Reason::output_differs;
    return sampler_.is_out_of_time() ? Reason::out_of_time : Reason::no_gain;
  }

  bool has_rival(const Size& leader) const {
    const Size fastest = sampler_.ranking().front();
    return fastest != leader && ratio(sampler_.estimate(problem_.baseline),
                                      sampler_.estimate(fastest)) > least_gain + 2 * noise();
  }

  const Problem& problem_;
  Sampler sampler_;
  Level level_;
  const Strategy& strategy_;
  Model model_;
  Random random_;
  Duration best_{};
  size_t tried_ = 0;
};

}  // namespace

void allow(Problem& problem, Fit fit, const std::vector<Size>& only) {
  std::vector<Size>& sizes = problem.candidates;
  if (!only.empty()) {
    const std::set<Size> distinct(only.begin(), only.end());
    sizes.assign(distinct.begin(), distinct.end());
    std::erase_if(sizes, [&](const Size& local) {
      return local.dims() != problem.global.dims() || !fits(local, problem.limits) ||
             (fit == Fit::exact && !divides(local, problem.global));
    });
  } else if (fit != Fit::exact) {
    for (const Size& local : ragged_sizes(problem.global, problem.limits)) sizes.push_back(local);
  }
}

void drop_doomed_sizes(Problem& problem) {
  for (const Timing& barred : problem.barred) {
    if (problem.type != DeviceType::cpu || barred.status != Status::crashed) continue;
    std::erase_if(problem.candidates,
                  [&](const Size& local) { return local.items() >= barred.local.items(); });
  }
}

bool is_noisy(const Problem& problem, const Sampler& sampler) {
  const double quiet = expected_noise(strategy_for(problem, Level::normal).clockwork,
                                      sampler.landscape().best_time());
  return sampler.noise().deviation > std::max(harmless_noise, busy_noise * quiet);
}

Finding search(const Problem& problem, Meter& meter, Level level, uint64_t seed,
               const Strategy& strategy) {
  return Search(problem, meter, level, seed, strategy).run();
}

Finding search(const Problem& problem, Meter& meter, Level level, uint64_t seed) {
  return search(problem, meter, level, seed, strategy_for(problem, level));
}

}  // namespace lwstune
