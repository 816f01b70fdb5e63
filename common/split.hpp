#pragma once

#include <span>

#include "common/size.hpp"

namespace lwstune {

// Local work sizes to try with Cover::split; none divides the global work size. Empty unless an
// axis has too few useful divisors, as a large prime does.
std::vector<Size> split_sizes(const Size& global, const Limits& limits);

// Power-of-two local work sizes that do not divide the global work size, for a launch that may be
// rounded up or have non-uniform work-groups.
std::vector<Size> non_dividing_sizes(const Size& global, const Limits& limits);

}  // namespace lwstune
