#pragma once

#include <numeric>
#include <span>

#include "common/result.hpp"

namespace lwstune {

// The quantile of Student's t distribution that corresponds to the normal quantile `z`.
double student(double z, double degrees);

// Expected improvement: the mean of max(X, 0), for a normal X with mean `lead`.
double expected_excess(double lead, double deviation);

// Compares paired times. The gain is the geometric mean of their ratios, with a 95% interval; the
// baseline time is its median, and the tuned time is that divided by the gain.
Comparison compare_pairs(std::span<const Duration> baseline, std::span<const Duration> tuned);

// The dot product of the first `count` values of each.
inline double dot(std::span<const double> a, std::span<const double> b, size_t count) {
  a = a.first(count);
  return std::inner_product(a.begin(), a.end(), b.first(count).begin(), 0.0);
}

}  // namespace lwstune
