#pragma once

#include <vector>

#include "lwstune/types.hpp"

namespace lwstune {

// The geometry of a launch as its caller made it.
struct Shape {
  Size global;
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
// Whether one launch of `local`, or with `split` several, can run each item of the range once.
inline bool can_cover(const Size& local, const Size& global, bool split) {
  return local.is_null() ||
         (split ? local.dims() == global.dims() && local.items() != 0 : divides(local, global));
}
// Whether the group is one that the limits allow, whatever the range.
bool fits(const Size& local, const Limits& limits);
bool is_legal(const Size& local, const Size& global, const Limits& limits);
// Over all axes.
double doublings_apart(const Size& a, const Size& b);
std::vector<size_t> divisors_up_to(size_t number, size_t limit);
// Every size of at most `max_group` items that takes an extent from each rising list.
std::vector<Size> combinations(unsigned dims,
                               const std::array<std::vector<size_t>, Size::max_dims>& extents,
                               size_t max_group);
std::vector<Size> legal_sizes(const Size& global, const Limits& limits);

}  // namespace lwstune
