#include "tuner/search/paired_test.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/statistics.hpp"
#include "tuner/search/strategy.hpp"

namespace lwstune {
namespace {

// Significance is tested after every pair, so the level is strict: 1 in 100, one-sided.
constexpr double strict_z = 2.326;
// The test goes on while a gain this many standard errors above the estimate could still win it.
constexpr double hopeful_z = 0.5;
constexpr double interval_z = 1.96;
// The noise that the search measured weighs as much as this many pairs, at most.
constexpr size_t most_prior_pairs = 4;
// A gain above this is too large to be a quiet device's noise twice in a row: two pairs suffice.
constexpr double plain_gain = 1.1;
// Successive samples of one candidate that differ by this factor show that there are outliers.
constexpr double outlier_ratio = 1.15;
// With outliers the test runs for more pairs, so the level is stricter: 1 in 300.
constexpr double wary_z = 2.713;
// The shortest launches differ by this much even for equal work, so a smaller saving is ignored.
constexpr Duration least_saving = std::chrono::nanoseconds(150);
// A device counts as busy when its samples scatter this many times more than a quiet one's,
constexpr double busy_noise = 3;
// and by more than this.
constexpr double harmless_noise = 0.05;

// Robust statistics of log(baseline time / candidate time), with one value for each pair.
class Gains {
 public:
  explicit Gains(Noise prior)
      : prior_variance_(2 * prior.deviation * prior.deviation),
        prior_pairs_(static_cast<double>(std::min(prior.evidence, most_prior_pairs))) {}

  void add(double gain) {
    logs_.insert(std::ranges::upper_bound(logs_, std::log(gain)), std::log(gain));
  }

  // Yuen's trimmed mean: a fifth of the pairs at each end may be outliers.
  double centre() const {
    return std::accumulate(logs_.begin() + trim(), logs_.end() - trim(), 0.0) / kept();
  }

  // Half the width of the confidence interval around `centre`, for the normal quantile `z`.
  double margin(double z) const {
    std::vector<double> clamped = logs_;
    const auto cut = static_cast<size_t>(trim());
    for (double& value : clamped)
      value = std::clamp(value, logs_[cut], logs_[logs_.size() - 1 - cut]);
    const double mean =
        std::accumulate(clamped.begin(), clamped.end(), 0.0) / static_cast<double>(clamped.size());
    double squares = prior_pairs_ * prior_variance_;
    for (const double value : clamped) squares += (value - mean) * (value - mean);
    const double degrees = std::max(1.0, prior_pairs_ + kept() - 1);
    return student(z, degrees) * std::sqrt(squares / degrees / kept());
  }

 private:
  ptrdiff_t trim() const { return std::ssize(logs_) / 5; }
  double kept() const { return static_cast<double>(std::ssize(logs_) - 2 * trim()); }

  double prior_variance_;
  double prior_pairs_;
  std::vector<double> logs_;  // Sorted.
};

size_t fewest_pairs(const Problem& problem, double gain, const Sampler& sampler) {
  const Noise noise = sampler.noise();
  // On a CPU's shared cores, noise alone has made a launch look 1.8 times faster than itself.
  if (problem.type == DeviceType::cpu || is_noisy(problem, sampler)) return gain > 3 ? 4 : 8;
  // If outliers about as large as the gain were seen, a few of them must not decide the test.
  if (noise.widest > std::log(outlier_ratio) && std::log(gain) < 1.5 * noise.widest) return 7;
  return gain > plain_gain ? 2 : 3;
}

}  // namespace

bool is_noisy(const Problem& problem, const Sampler& sampler) {
  const double quiet =
      strategy_for(problem, Level::normal).timing.noise_at(sampler.landscape().best_time());
  return sampler.noise().deviation > std::max(harmless_noise, busy_noise * quiet);
}

PairedTest confirm(const Problem& problem, Sampler& sampler, const Candidate& baseline,
                   const Candidate& candidate, size_t most_pairs, double noise) {
  const Noise seen = sampler.noise();
  Gains gains({std::max(noise, seen.deviation), seen.evidence + 2});
  std::vector<Duration> baseline_times;
  PairedTest test;
  for (uint32_t pairs = 1; pairs <= most_pairs; ++pairs) {
    // AB, BA, AB: a drifting clock favours each side equally often.
    std::optional<Duration> before;
    if (pairs % 2 == 1) before = sampler.take(baseline);
    const std::optional<Duration> after = sampler.take(candidate);
    if (pairs % 2 == 0) before = sampler.take(baseline);
    if (!before || !after) return {};
    baseline_times.push_back(*before);
    gains.add(ratio(*before, *after));

    const double gain = std::exp(gains.centre());
    const double spread = std::exp(gains.margin(interval_z));
    const Duration typical = median(baseline_times);
    test.comparison = {typical, scaled(typical, 1 / gain), gain / spread, gain * spread, pairs};
    const double hope = gains.centre() + gains.margin(hopeful_z);
    const double needed = strict_z * gains.margin(1) *
                          std::sqrt(static_cast<double>(pairs) / static_cast<double>(most_pairs));
    const bool is_futile = hope < std::max(std::log(least_gain), needed);
    // Giving up needs only as many pairs as the clearest win does.
    if (pairs < fewest_pairs(problem, is_futile ? HUGE_VAL : gain, sampler)) continue;
    const bool has_outliers = sampler.noise().widest > std::log(outlier_ratio);
    const double doubt = std::exp(gains.margin(has_outliers ? wary_z : strict_z));
    const Duration saving = typical - test.comparison.tuned;
    test.wins = !is_futile && gain >= least_gain && gain > doubt &&
                saving >= std::max(least_saving, 2 * sampler.tick());
    test.loses = gain * least_gain <= 1 && gain * spread < 1;
    if (test.wins || is_futile || sampler.is_out_of_time()) break;
  }
  return test;
}

}  // namespace lwstune
