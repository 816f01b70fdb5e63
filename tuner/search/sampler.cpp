#include "tuner/search/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lwstune {
namespace {

// A driver may lose one timestamp; one that loses three in a row is not timing this candidate.
constexpr int tries = 3;
constexpr int far_slower = 4;
// In nanoseconds. No known timer is coarser, so a larger common factor of the samples is chance.
constexpr int64_t coarsest_tick = 1000;

}  // namespace

Sampler::Sampler(const Problem& problem, Meter& meter)
    : meter_(&meter),
      baseline_(problem.baseline),
      landscape_{problem.limits.max_group, problem.preferred_multiple, problem.barred,
                 problem.baseline.parameters()} {}

std::optional<Duration> Sampler::take(const Candidate& candidate) {
  Timing& timing = landscape_.at(candidate);
  if (timing.status != Status::ok) return std::nullopt;
  Sample sample{Status::untimed};
  for (int attempt = 0; attempt < tries && sample.status == Status::untimed; ++attempt) {
    sample = meter_->run(candidate);
    if (sample.status == Status::ok && sample.time <= Duration{}) sample.status = Status::untimed;
  }
  timing.status = sample.status;
  if (sample.status != Status::ok) return std::nullopt;
  return timing.samples.emplace_back(sample.time);
}

bool Sampler::verify(const Candidate& candidate) {
  if (status(candidate) == Status::ok && verified_.insert(candidate).second)
    landscape_.at(candidate).status = meter_->verify(candidate);
  return status(candidate) == Status::ok;
}

size_t Sampler::count(Status status) const {
  return static_cast<size_t>(std::ranges::count(landscape_.timings, status, &Timing::status));
}

Status Sampler::status(const Candidate& candidate) const {
  const Timing* timing = landscape_.find(candidate);
  return timing != nullptr ? timing->status : Status::ok;
}

std::vector<Duration> Sampler::steady_samples(const Timing& timing) const {
  const auto skipped = static_cast<ptrdiff_t>(timing.candidate == warmed_ ? warm_up_ : 0);
  return {timing.samples.begin() + skipped, timing.samples.end()};
}

size_t Sampler::count(const Candidate& candidate) const {
  const Timing* timing = landscape_.find(candidate);
  return timing != nullptr ? steady_samples(*timing).size() : 0;
}

Duration Sampler::estimate(const Candidate& candidate) const {
  const Timing* timing = landscape_.find(candidate);
  if (timing == nullptr || timing->samples.empty()) return {};
  std::vector<Duration> samples = steady_samples(*timing);
  std::ranges::sort(samples);
  return samples[(samples.size() - 1) / 2];
}

bool Sampler::is_far_slower(const Candidate& candidate) {
  const Timing* timing = landscape_.find(candidate);
  if (timing == nullptr || timing->samples.size() < 2) return false;
  const Duration fastest = std::ranges::min(timing->samples);
  // A third run of a short launch costs less than finding out.
  if (count(baseline_) == 0 && fastest > std::chrono::milliseconds(1)) take(baseline_);
  return fastest > far_slower * landscape_.best_time();
}

std::vector<Candidate> Sampler::ranking() const {
  std::vector<std::pair<Duration, Candidate>> timed;
  for (const Timing& timing : landscape_.timings) {
    if (timing.status == Status::ok && !timing.samples.empty()) {
      timed.emplace_back(estimate(timing.candidate), timing.candidate);
    }
  }
  std::sort(timed.begin(), timed.end());
  std::vector<Candidate> ranked(timed.size());
  std::ranges::transform(timed, ranked.begin(), &std::pair<Duration, Candidate>::second);
  return ranked;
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
  // The median difference of two normal samples is 0.95 standard deviations, and resists outliers.
  return {steps[steps.size() / 2] / 0.95, steps.size(), steps.back()};
}

Duration Sampler::tick() const {
  int64_t step = 0;
  for (const Timing& timing : landscape_.timings) {
    for (const Duration sample : timing.samples) step = std::gcd(step, sample.count());
  }
  return Duration(std::min(step, coarsest_tick));
}

void Sampler::forget_warm_up(const Candidate& candidate) {
  warmed_ = candidate;
  warm_up_ = std::max<size_t>(landscape_.at(candidate).samples.size(), 1) - 1;
}

}  // namespace lwstune
