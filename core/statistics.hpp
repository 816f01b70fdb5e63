#pragma once

#include <numeric>
#include <span>

#include "core/result.hpp"

namespace lwstune {

// Student's t for a normal quantile.
double student(double z, double degrees);

// How far a normal value is expected to end up above a bar that is `lead` below its mean.
double expected_excess(double lead, double deviation);

// Of times taken in turn: their medians, and the geometric mean's 95% interval around the gain.
Comparison compare_pairs(std::span<const Duration> baseline, std::span<const Duration> tuned);

// Of the first `count` values of each.
inline double dot(std::span<const double> a, std::span<const double> b, size_t count) {
  a = a.first(count);
  return std::inner_product(a.begin(), a.end(), b.first(count).begin(), 0.0);
}

}  // namespace lwstune
