#include "common/statistics.hpp"

#include <cmath>
#include <numbers>

#include "common/landscape.hpp"

namespace lwstune {

// Cornish and Fisher's series; within 10% from 2 degrees.
double student(double z, double degrees) {
  const double z2 = z * z;
  return z *
         (1 + (z2 + 1) / (4 * degrees) + (5 * z2 * z2 + 16 * z2 + 3) / (96 * degrees * degrees) +
          (3 * z2 * z2 * z2 + 19 * z2 * z2 + 17 * z2 - 15) / (384 * std::pow(degrees, 3)));
}

double expected_excess(double lead, double deviation) {
  const double z = lead / deviation;
  if (z < -4) return 0;
  return lead * std::erfc(-z / std::numbers::sqrt2) / 2 +
         deviation * std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
}

Comparison compare_pairs(std::span<const Duration> baseline, std::span<const Duration> tuned) {
  double sum = 0;
  double squares = 0;
  uint32_t pairs = 0;
  for (size_t at = 0; at < std::min(baseline.size(), tuned.size()); ++at) {
    if (baseline[at] <= Duration{} || tuned[at] <= Duration{}) continue;
    const double gain = std::log(ratio(baseline[at], tuned[at]));
    sum += gain;
    squares += gain * gain;
    ++pairs;
  }
  if (pairs < 2) return {};
  const double mean = sum / pairs;
  const double variance = std::max(0.0, squares - sum * mean) / (pairs - 1);
  const double margin = student(1.96, pairs - 1) * std::sqrt(variance / pairs);
  const Duration typical = median({baseline.begin(), baseline.end()});
  return {typical, scaled(typical, std::exp(-mean)), std::exp(mean - margin),
          std::exp(mean + margin), pairs};
}

}  // namespace lwstune
