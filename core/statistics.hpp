#pragma once

#include <span>

#include "core/result.hpp"

namespace lwstune {

// Student's t for a normal quantile.
double student(double z, double degrees);

// How far a normal value is expected to end up above a bar that is `lead` below its mean.
double expected_excess(double lead, double deviation);

// Of times taken in turn: their medians, and the geometric mean's 95% interval around the gain.
Comparison compare_pairs(std::span<const Duration> baseline, std::span<const Duration> tuned);

}  // namespace lwstune
