#include "tuner/search/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lwstune {
namespace {

// A driver may lose one timestamp; one that loses three in a row is not timing this size.
constexpr int tries = 3;
// No timer in use is coarser; a larger common factor is chance.
constexpr int64_t coarsest_tick = 1000;

}  // namespace

Sampler::Sampler(const Problem& problem, Meter& meter)
    : meter_(&meter),
      landscape_{problem.limits.max_group, problem.preferred_multiple, problem.barred} {}

std::optional<Duration> Sampler::take(const Size& local) {
  Timing& timing = landscape_.at(local);
  if (timing.status != Status::ok) return std::nullopt;
  Sample sample{Status::untimed};
  for (int attempt = 0; attempt < tries && sample.status == Status::untimed; ++attempt) {
    sample = meter_->run(local);
    if (sample.status == Status::ok && sample.time <= Duration{}) sample.status = Status::untimed;
  }
  timing.status = sample.status;
  if (sample.status != Status::ok) return std::nullopt;
  return timing.samples.emplace_back(sample.time);
}

bool Sampler::verify(const Size& local) {
  return (landscape_.at(local).status = meter_->verify(local)) == Status::ok;
}

Status Sampler::status(const Size& local) const {
  const Timing* timing = landscape_.find(local);
  return timing != nullptr ? timing->status : Status::ok;
}

std::vector<Duration> Sampler::steady_samples(const Timing& timing) const {
  const auto skipped = static_cast<ptrdiff_t>(timing.local == warmed_ ? warm_up_ : 0);
  return {timing.samples.begin() + skipped, timing.samples.end()};
}

size_t Sampler::count(const Size& local) const {
  const Timing* timing = landscape_.find(local);
  return timing != nullptr ? steady_samples(*timing).size() : 0;
}

Duration Sampler::estimate(const Size& local) const {
  const Timing* timing = landscape_.find(local);
  if (timing == nullptr || timing->samples.empty()) return {};
  std::vector<Duration> samples = steady_samples(*timing);
  std::ranges::sort(samples);
  return samples[(samples.size() - 1) / 2];
}

std::vector<Size> Sampler::ranking() const {
  std::vector<std::pair<Duration, Size>> timed;
  for (const Timing& timing : landscape_.timings) {
    if (timing.status == Status::ok && !timing.samples.empty()) {
      timed.emplace_back(estimate(timing.local), timing.local);
    }
  }
  std::ranges::sort(timed);
  std::vector<Size> sizes(timed.size());
  std::ranges::transform(timed, sizes.begin(), &std::pair<Duration, Size>::second);
  return sizes;
}

Noise Sampler::noise() const {
  std::vector<double> steps;
  for (const Timing& timing : landscape_.timings) {
    const std::vector<Duration> samples = steady_samples(timing);
    for (size_t at = 1; at < samples.size(); ++at) {
      steps.push_back(std::abs(std::log(ratio(samples[at], samples[at - 1]))));
    }
  }
  if (steps.empty()) return {};
  std::ranges::sort(steps);
  // The median step between two normal samples is 0.95 deviations, and ignores outliers.
  return {steps[steps.size() / 2] / 0.95, steps.size(), steps.back()};
}

Duration Sampler::tick() const {
  int64_t step = 0;
  for (const Timing& timing : landscape_.timings) {
    for (const Duration sample : timing.samples) step = std::gcd(step, sample.count());
  }
  return Duration(std::min(step, coarsest_tick));
}

void Sampler::forget_warm_up(const Size& local) {
  warmed_ = local;
  warm_up_ = std::max<size_t>(landscape_.at(local).samples.size(), 1) - 1;
}

}  // namespace lwstune
