#include "tuner/search/strategy.hpp"

#include <cmath>

#include "tuner/search/priors.hpp"

namespace lwstune {
namespace {

// Other makers' GPUs may start work-groups much faster than NVIDIA's, the only ones measured.
constexpr TimingModel nvidia_timing{
    .floor_ns = 5000, .group_ns = 0.59, .jitter_ns = 400, .scatter = 0.007};
constexpr TimingModel gpu_timing{
    .floor_ns = 0, .group_ns = 0.05, .jitter_ns = 400, .scatter = 0.01};
constexpr TimingModel cpu_timing{.floor_ns = 0, .group_ns = 0, .jitter_ns = 5000, .scatter = 0.08};

// By level: none, fast, normal, wide and exhaustive.
constexpr Effort gpu_efforts[] = {
    {},
    {.fewest_sizes = 2, .most_sizes = 8, .most_samples = 1, .most_pairs = 8, .least_worth = 0.06},
    {.fewest_sizes = 6,
     .most_sizes = 32,
     .most_samples = 6,
     .most_pairs = 24,
     .least_worth = 0.004},
    {.fewest_sizes = 24,
     .most_sizes = 96,
     .most_samples = 16,
     .most_pairs = 80,
     .least_worth = 0.00002},
    {.fewest_sizes = 0, .most_sizes = 0, .most_samples = 16, .most_pairs = 80, .least_worth = 0}};
constexpr Effort cpu_efforts[] = {
    {},
    {.fewest_sizes = 2, .most_sizes = 3, .most_samples = 8, .most_pairs = 24, .least_worth = 0.02},
    {.fewest_sizes = 4,
     .most_sizes = 8,
     .most_samples = 16,
     .most_pairs = 48,
     .least_worth = 0.003},
    {.fewest_sizes = 8,
     .most_sizes = 24,
     .most_samples = 24,
     .most_pairs = 80,
     .least_worth = 0.001},
    {.fewest_sizes = 0, .most_sizes = 0, .most_samples = 24, .most_pairs = 80, .least_worth = 0}};

}  // namespace

double TimingModel::noise_at(Duration time) const {
  return std::hypot(scatter, time > Duration{} ? jitter_ns / static_cast<double>(time.count()) : 0);
}

Strategy strategy_for(const Problem& problem, Level level) {
  const auto at = static_cast<size_t>(level);
  if (problem.type == DeviceType::cpu) return {cpu_sparse, cpu_full, cpu_timing, cpu_efforts[at]};
  return {gpu_sparse, gpu_full, problem.is_nvidia ? nvidia_timing : gpu_timing, gpu_efforts[at]};
}

}  // namespace lwstune
