#include "tuner/search/strategy.hpp"

namespace lwstune {
namespace {

constexpr Beliefs gpu_sparse{
    {0.84, 0.07, 0.07, -0.03, 0.07, -0.04, 0.01, -0.35, -0.12, 0.04, -0.02},
    {0.08, 0.39, 0.33, 0.15, 0.09, 0.09, 0.26, 0.15, 0.06, 0.05, 0.11},
    0.103,
    2.1,
    0.092,
    4.2,
    0.030};
constexpr Beliefs gpu_full{
    {0.87, -0.32, -0.14, -0.13, -0.15, 0.01, -0.14, -0.32, -0.15, 0.03, 0.14},
    {0.14, 0.12, 0.41, 0.20, 0.29, 0.43, 0.17, 0.24, 0.06, 0.27, 0.09},
    0.351,
    5.0,
    0.217,
    2.6,
    0.026};
constexpr Beliefs cpu_sparse{
    {0.83, -0.07, -0.03, -0.15, 0.03, 0.12, -0.10, -0.41, -0.14, -0.04, 0.04},
    {0.07, 0.20, 0.24, 0.25, 0.14, 0.11, 0.17, 0.24, 0.04, 0.12, 0.13},
    0.076,
    0.9,
    0.079,
    3.1,
    0.051};
constexpr Beliefs cpu_full{
    {0.88, -0.13, -0.09, -0.17, -0.21, -0.10, -0.15, -0.34, 0.00, -0.01, 0.29},
    {0.16, 0.09, 0.11, 0.20, 0.54, 0.07, 0.11, 0.10, 0.04, 0.09, 0.03},
    0.035,
    3.1,
    0.034,
    1.8,
    0.017};

// Other makers' GPUs may start groups much faster than NVIDIA's, the only ones measured.
constexpr Clockwork nvidia_clockwork{5000, 0.59, 400, 0.007};
constexpr Clockwork gpu_clockwork{0, 0.05, 400, 0.01};
constexpr Clockwork cpu_clockwork{0, 0, 5000, 0.08};

// By level.
constexpr Effort gpu_efforts[] = {
    {}, {2, 8, 1, 8, 0.06}, {6, 32, 6, 24, 0.004}, {24, 96, 16, 80, 0.00002}, {0, 0, 16, 80, 0}};
constexpr Effort cpu_efforts[] = {
    {}, {2, 3, 8, 24, 0.02}, {4, 8, 16, 48, 0.003}, {8, 24, 24, 80, 0.001}, {0, 0, 24, 80, 0}};

}  // namespace

Strategy strategy_for(const Problem& problem, Level level) {
  const auto at = static_cast<size_t>(level);
  if (problem.type == DeviceType::cpu)
    return {cpu_sparse, cpu_full, cpu_clockwork, cpu_efforts[at]};
  return {gpu_sparse, gpu_full, problem.is_nvidia ? nvidia_clockwork : gpu_clockwork,
          gpu_efforts[at]};
}

}  // namespace lwstune
