#include "core/size.hpp"

#include <algorithm>
#include <charconv>

#include "core/error.hpp"

namespace lwstune {
namespace {

std::vector<size_t> divisors_up_to(size_t number, size_t limit) {
  std::vector<size_t> divisors;
  for (size_t divisor = 1; divisor <= std::min(number, limit); ++divisor) {
    if (number % divisor == 0) divisors.push_back(divisor);
  }
  return divisors;
}

}  // namespace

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

bool is_legal(const Size& local, const Size& global, const Limits& limits) {
  for (unsigned axis = 0; axis < local.dims(); ++axis) {
    if (local[axis] > limits.max_axes[axis]) return false;
  }
  return divides(local, global) && local.items() <= limits.max_group;
}

std::vector<Size> legal_sizes(const Size& global, const Limits& limits) {
  std::array<std::vector<size_t>, Size::max_dims> divisors;
  for (unsigned axis = 0; axis < Size::max_dims; ++axis) {
    divisors[axis] =
        divisors_up_to(global[axis], std::min(limits.max_axes[axis], limits.max_group));
  }
  std::vector<Size> sizes;
  for (const size_t x : divisors[0]) {
    for (const size_t y : divisors[1]) {
      for (const size_t z : divisors[2]) {
        if (x * y * z > limits.max_group) break;
        sizes.emplace_back(global.dims(), std::array{x, y, z}.data());
      }
    }
  }
  return sizes;
}

}  // namespace lwstune
