#include "common/size.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "common/error.hpp"

namespace lwstune {
std::vector<size_t> divisors_up_to(size_t number, size_t limit) {
  std::vector<size_t> divisors;
  // In pairs, so that the loop ends at the square root.
  for (size_t divisor = 1; divisor <= limit && divisor * divisor <= number; ++divisor) {
    if (number % divisor != 0) continue;
    divisors.push_back(divisor);
    if (const size_t other = number / divisor; other != divisor && other <= limit)
      divisors.push_back(other);
  }
  std::ranges::sort(divisors);
  return divisors;
}

Size Size::parse(std::string_view text) {
  Size size;
  const char* next = text.data();
  const char* const end = next + text.size();
  while (next != end) {
    if (size.dims_ == max_dims || (size.dims_ > 0 && *next++ != 'x')) {
      fail("'{}' is not a size such as 16x8", text);
    }
    const auto [rest, error] = std::from_chars(next, end, size.axes_[size.dims_++]);
    if (error != std::errc{}) fail("'{}' is not a size such as 16x8", text);
    next = rest;
  }
  return size;
}

std::string Size::text() const {
  std::string text;
  for (const size_t axis : *this) text.append(text.empty() ? "" : "x").append(std::to_string(axis));
  return text;
}

bool divides(const Size& local, const Size& global) {
  if (local.dims() != global.dims()) return false;
  for (unsigned axis = 0; axis < local.dims(); ++axis) {
    if (local[axis] == 0 || global[axis] % local[axis] != 0) return false;
  }
  return true;
}

bool fits(const Size& local, const Limits& limits) {
  for (unsigned axis = 0; axis < local.dims(); ++axis) {
    if (local[axis] == 0 || local[axis] > limits.max_axes[axis]) return false;
  }
  return local.items() <= limits.max_group;
}

bool is_legal(const Size& local, const Size& global, const Limits& limits) {
  return fits(local, limits) && divides(local, global);
}

double doublings_apart(const Size& a, const Size& b) {
  double total = 0;
  for (unsigned axis = 0; axis < Size::max_dims; ++axis) {
    total += std::abs(std::log2(static_cast<double>(a[axis]) / static_cast<double>(b[axis])));
  }
  return total;
}

std::vector<Size> legal_sizes(const Size& global, const Limits& limits) {
  std::array<std::vector<size_t>, Size::max_dims> divisors;
  for (unsigned axis = 0; axis < Size::max_dims; ++axis) {
    divisors[axis] =
        divisors_up_to(global[axis], std::min(limits.max_axes[axis], limits.max_group));
  }
  return combinations(global.dims(), divisors, limits.max_group);
}

std::vector<Size> combinations(unsigned dims,
                               const std::array<std::vector<size_t>, Size::max_dims>& extents,
                               size_t max_group) {
  std::vector<Size> sizes;
  for (const size_t x : extents[0]) {
    for (const size_t y : extents[1]) {
      for (const size_t z : extents[2]) {
        if (x * y * z > max_group) break;
        sizes.emplace_back(dims, std::array{x, y, z}.data());
      }
    }
  }
  return sizes;
}

}  // namespace lwstune
