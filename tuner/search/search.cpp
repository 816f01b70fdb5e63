#include "tuner/search/search.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "tuner/search/confirm.hpp"
#include "tuner/search/model.hpp"

namespace lwstune {
Effort efforts[5] = {{0, 0, 0, 0, 0, 0},
                     {2, 6, 0.01, 1, 1, 4},
                     {4, 24, 0.002, 3, 3, 8},
                     {12, 64, 0.0002, 6, 6, 20},
                     {0, 0, 0, 12, 12, 40}};
namespace {

// A clock counts as rising while a launch is this much faster than the one before.
constexpr double rising = 1.04;
constexpr size_t longest_warm_up = 30;
// Where a new size costs a compile, samples are nearly free beside it and the cores are shared.
constexpr size_t cpu_sample_factor = 4;
// A size this much slower than the best after one sample is not sampled again.
constexpr double hopeless = 2;
// A kernel for which this many leaders give wrong output is left alone.
constexpr size_t most_wrong_leaders = 6;

double distance(const Size& a, const Size& b) {
  double total = 0;
  for (unsigned axis = 0; axis < Size::max_dims; ++axis) {
    total += std::abs(std::log(static_cast<double>(a[axis]) / static_cast<double>(b[axis])));
  }
  return total;
}

class Search {
 public:
  Search(const Problem& problem, Meter& meter, Level level, uint64_t seed)
      : problem_(problem),
        sampler_(problem, meter),
        level_(level),
        effort_(efforts[static_cast<size_t>(level)]),
        factor_(new_size_cost(problem) > Duration{} ? cpu_sample_factor : 1),
        random_(seed) {}

  Finding run() {
    Finding finding{problem_.baseline, Reason::not_tuned_yet};
    if (level_ != Level::none) {
      level_ == Level::exhaustive ? sweep() : explore();
      finding.is_complete = !sampler_.is_out_of_time();
      finding.reason = decide(finding);
    }
    if (finding.reason != Reason::none) {
      const Duration baseline = sampler_.estimate(problem_.baseline);
      finding.comparison = {baseline, baseline};
    }
    finding.landscape = sampler_.landscape();
    return finding;
  }

 private:
  Duration best_time() const {
    const std::vector<Size> ranking = sampler_.ranking();
    return ranking.empty() ? Duration{} : sampler_.estimate(ranking.front());
  }

  void warm_up(const Size& local) {
    std::optional<Duration> before = sampler_.take(local);
    for (size_t runs = 1; before && runs < longest_warm_up && !sampler_.is_out_of_time(); ++runs) {
      const std::optional<Duration> now = sampler_.take(local);
      if (!now || ratio(*before, *now) < rising) break;
      sampler_.forget_warm_up(local);
      before = now;
    }
  }

  void look_at(const Size& local) {
    const Duration best = best_time();
    if (sampler_.count(local) == 0) sampler_.take(local);
    // A size's first run on a CPU also pays for loading its code, so even a slow one gets another.
    while (sampler_.count(local) < factor_ && !sampler_.is_out_of_time() &&
           (sampler_.count(local) < 2 || sampler_.estimate(local) < scaled(best, hopeless))) {
      if (!sampler_.take(local)) break;
    }
  }

  size_t nearest_candidate(const Size& hint) const {
    const auto nearest = std::ranges::min_element(
        problem_.candidates, {}, [&](const Size& local) { return distance(local, hint); });
    return static_cast<size_t>(nearest - problem_.candidates.begin());
  }

  // The more a new size costs beside a launch, the more it must promise.
  double least_worth(Duration best) const {
    return effort_.least_worth * (1 + std::log10(1 + ratio(new_size_cost(problem_), best)));
  }

  void explore() {
    Model model(problem_);
    const std::vector<Size>& sizes = problem_.candidates;
    for (size_t index = 0; index < sizes.size(); ++index) {
      if (sampler_.status(sizes[index]) != Status::ok) model.exclude(index);
    }
    size_t tried = 0;
    const auto visit = [&](size_t index) {
      if (!model.is_open(index) || sampler_.is_out_of_time()) return;
      // The likeliest size is the cheapest to warm the device with.
      if (tried == 0) warm_up(sizes[index]);
      look_at(sizes[index]);
      if (sampler_.status(sizes[index]) != Status::ok) return model.exclude(index);
      model.observe(index, sampler_.estimate(sizes[index]));
      ++tried;
    };
    for (const Size& hint : problem_.hints) {
      if (!sizes.empty()) visit(nearest_candidate(hint));
    }
    if (const auto first = model.propose({}); first && tried == 0) visit(first->index);
    look_at(problem_.baseline);
    if (sampler_.status(problem_.baseline) != Status::ok) return;
    const auto own = std::ranges::find(sizes, problem_.baseline);
    if (own != sizes.end()) visit(static_cast<size_t>(own - sizes.begin()));

    while (tried < effort_.most_sizes && !sampler_.is_out_of_time()) {
      const Duration best = best_time();
      const std::optional<Proposal> next = model.propose(best);
      if (!next || (tried >= effort_.fewest_sizes && next->worth < least_worth(best))) break;
      visit(next->index);
    }
  }

  // Twice over everything, then the closer sizes again, which also makes a useful recording.
  void sweep() {
    warm_up(problem_.baseline);
    if (sampler_.status(problem_.baseline) != Status::ok) return;
    std::vector<Size> sizes = problem_.candidates;
    if (problem_.baseline.is_null()) sizes.push_back(problem_.baseline);
    for (const double within : {HUGE_VAL, HUGE_VAL, 1.5, 1.5, 1.25, 1.25}) {
      const Duration best = best_time();
      shuffle(sizes);
      for (const Size& local : sizes) {
        if (sampler_.is_out_of_time()) return;
        if (ratio(sampler_.estimate(local), best) < within) sampler_.take(local);
      }
    }
  }

  void shuffle(std::vector<Size>& sizes) {
    for (size_t left = sizes.size(); left > 1; --left) {
      std::swap(sizes[left - 1], sizes[random_.below(left)]);
    }
  }

  // The sizes that noise alone could be keeping from the lead, the leader first.
  std::vector<Size> contenders() const {
    std::vector<Size> sizes = sampler_.ranking();
    sizes.resize(std::min(sizes.size(), effort_.finalists + (factor_ > 1 ? 1 : 0)));
    const Duration best = best_time();
    const double noise = std::max(sampler_.noise().deviation, 0.005);
    std::erase_if(sizes, [&](const Size& local) {
      const auto samples = static_cast<double>(sampler_.count(local));
      return std::log(ratio(sampler_.estimate(local), best)) > 2.5 * noise / std::sqrt(samples);
    });
    return sizes;
  }

  void race() {
    for (bool sampled = true; sampled && !sampler_.is_out_of_time();) {
      std::vector<Size> sizes = contenders();
      // A lead that rests on one sample may be a glitch of the timer.
      const size_t enough =
          std::min(effort_.race_samples * factor_, sizes.size() > 1 ? SIZE_MAX : size_t{2});
      std::erase_if(sizes, [&](const Size& local) { return sampler_.count(local) >= enough; });
      shuffle(sizes);
      for (const Size& local : sizes) sampler_.take(local);
      sampled = !sizes.empty();
    }
  }

  Reason decide(Finding& finding) {
    const Reason nothing = finding.is_complete ? Reason::no_gain : Reason::out_of_time;
    for (size_t wrong = 0; wrong < most_wrong_leaders; ++wrong) {
      race();
      const Status baseline = sampler_.status(problem_.baseline);
      if (baseline == Status::untimed) return Reason::no_timer;
      if (baseline != Status::ok) return Reason::baseline_failed;
      const Size leader = sampler_.ranking().front();
      if (ratio(sampler_.estimate(problem_.baseline), sampler_.estimate(leader)) < least_gain) {
        return wrong > 0 ? Reason::output_differs : nothing;
      }
      const Duel duel = confirm(problem_, sampler_, leader, effort_.most_pairs * factor_);
      if (sampler_.status(leader) != Status::ok) continue;
      if (!duel.wins) {
        // Its fresh samples may have shown the lead to be false, and put a true one in front.
        if (wrong == 0 && sampler_.ranking().front() != leader && !std::exchange(retried_, true)) {
          return decide(finding);
        }
        return sampler_.is_out_of_time() ? Reason::out_of_time : nothing;
      }
      if (!sampler_.verify(leader)) continue;
      finding.local = leader;
      finding.comparison = duel.comparison;
      return Reason::none;
    }
    return Reason::output_differs;
  }

  const Problem& problem_;
  Sampler sampler_;
  Level level_;
  Effort effort_;
  size_t factor_;
  Random random_;
  bool retried_ = false;
};

}  // namespace

Finding search(const Problem& problem, Meter& meter, Level level, uint64_t seed) {
  return Search(problem, meter, level, seed).run();
}

}  // namespace lwstune
