#pragma once

#include <vector>

#include "lwstune/types.hpp"

namespace lwstune {

// The sizes that clEnqueueNDRangeKernel takes. `offset` and `local` may be NULL.
struct NDRange {
  Size offset;
  Size global;
  Size local;
};

// The part of a caller's NDRange that tells configurations apart.
struct Shape {
  Size global;
  // The caller's own local work size; may be NULL.
  Size baseline;
  bool has_offset = false;

  auto operator<=>(const Shape&) const = default;
};

// What a device and a kernel allow of a work-group.
struct Limits {
  Size max_axes{1, 1, 1};
  size_t max_group = 1;
};

bool divides(const Size& local, const Size& global);

// Whether the limits allow this local work size, whatever the global work size.
bool fits(const Size& local, const Limits& limits);
bool is_legal(const Size& local, const Size& global, const Limits& limits);
// Whether `shape` is like `last` but for a global work size that lies between `first` and that
// one's.
inline bool is_in_span(const Shape& shape, const Size& first, const Shape& last) {
  for (unsigned axis = 0; axis < Size::max_dims; ++axis) {
    if (shape.global[axis] < first[axis] || shape.global[axis] > last.global[axis]) return false;
  }
  return shape.global.dims() == last.global.dims() && shape.baseline == last.baseline &&
         shape.has_offset == last.has_offset;
}

// The distance between two sizes: |log2(a / b)|, summed over the axes.
double doublings_apart(const Size& a, const Size& b);
std::vector<size_t> divisors_up_to(size_t number, size_t limit);
// Every local work size of at most `max_group` work-items that takes one extent from each axis's
// list. The lists must be in ascending order.
std::vector<Size> combinations(unsigned dims,
                               const std::array<std::vector<size_t>, Size::max_dims>& extents,
                               size_t max_group);
std::vector<Size> legal_sizes(const Size& global, const Limits& limits);

}  // namespace lwstune
