#include "tuner/search/confirm.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/statistics.hpp"

namespace lwstune {
namespace {

// The test is repeated after each pair, so each look is strict: 1 in 100 by chance.
constexpr double strict_z = 2.326;
// A duel goes on while a gain this many standard errors above the estimate could still win it.
constexpr double hopeful_z = 0.5;
constexpr double interval_z = 1.96;
// The search's own estimate of the noise counts for at most this many pairs.
constexpr size_t most_prior_pairs = 4;
// Beyond what any device gains against itself twice running, whatever its timer shows.
constexpr double plain_gain = 1.1;
constexpr double stumble = 1.15;
// Where samples stumble a duel lasts for many looks, so each is stricter: 1 in 300.
constexpr double wary_z = 2.713;
// Near a device's floor, launches of equal work differ by this much for reasons of their own.
constexpr Duration least_saving = std::chrono::nanoseconds(150);

// The logarithms of baseline / candidate.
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

size_t fewest_pairs(const Problem& problem, double gain, const Noise& noise) {
  // On shared cores a launch has "gained" 1.8 times against itself.
  if (problem.type == DeviceType::cpu) return gain > 3 ? 4 : 8;
  // A device that has been seen to stumble must not win by stumbling twice.
  if (noise.widest > std::log(stumble) && std::log(gain) < 1.5 * noise.widest) return 7;
  return gain > plain_gain ? 2 : 3;
}

}  // namespace

Duel confirm(const Problem& problem, Sampler& sampler, const Size& local, size_t most_pairs,
             double noise) {
  const Noise seen = sampler.noise();
  Gains gains({std::max(noise, seen.deviation), seen.evidence + 2});
  std::vector<Duration> baseline_times;
  Duel duel;
  for (uint32_t pairs = 1; pairs <= most_pairs; ++pairs) {
    // AB, BA, AB: a drifting clock favours each side equally often.
    std::optional<Duration> baseline;
    if (pairs % 2 == 1) baseline = sampler.take(problem.baseline);
    const std::optional<Duration> candidate = sampler.take(local);
    if (pairs % 2 == 0) baseline = sampler.take(problem.baseline);
    if (!baseline || !candidate) return {};
    baseline_times.push_back(*baseline);
    gains.add(ratio(*baseline, *candidate));

    const double gain = std::exp(gains.centre());
    const double spread = std::exp(gains.margin(interval_z));
    const Duration typical = median(baseline_times);
    duel.comparison = {typical, scaled(typical, 1 / gain), gain / spread, gain * spread, pairs};
    const double hope = gains.centre() + gains.margin(hopeful_z);
    const double needed = strict_z * gains.margin(1) *
                          std::sqrt(static_cast<double>(pairs) / static_cast<double>(most_pairs));
    const bool is_futile = hope < std::max(std::log(least_gain), needed);
    // A gain that is not there is given up sooner than one is believed.
    if (pairs < fewest_pairs(problem, is_futile ? HUGE_VAL : gain, sampler.noise())) continue;
    const bool stumbles = sampler.noise().widest > std::log(stumble);
    const double doubt = std::exp(gains.margin(stumbles ? wary_z : strict_z));
    const Duration saving = typical - duel.comparison.tuned;
    duel.wins = !is_futile && gain >= least_gain && gain > doubt &&
                saving >= std::max(least_saving, 2 * sampler.tick());
    duel.loses = gain * least_gain <= 1 && gain * spread < 1;
    if (duel.wins || is_futile || sampler.is_out_of_time()) break;
  }
  return duel;
}

}  // namespace lwstune
