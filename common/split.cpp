#include "common/split.hpp"

#include <algorithm>

namespace lwstune {
namespace {

using Extents = std::array<std::vector<size_t>, Size::max_dims>;

// An axis is worth splitting if at least `least_gaps` powers of two, up to `widest_scale`, have no
// divisor of the axis within a factor of 1.5.
constexpr int least_gaps = 3;
constexpr size_t widest_scale = 256;

bool is_short_of_divisors(size_t extent) {
  const std::vector<size_t> divisors = divisors_up_to(extent, 2 * widest_scale);
  int gaps = 0;
  for (size_t scale = 2; scale <= std::min(extent / 2, widest_scale); scale *= 2) {
    const auto is_near = [&](size_t divisor) {
      return 3 * divisor >= 2 * scale && 2 * divisor <= 3 * scale;
    };
    gaps += std::ranges::none_of(divisors, is_near) ? 1 : 0;
  }
  return gaps >= least_gaps;
}

std::vector<size_t> powers_up_to(size_t limit) {
  std::vector<size_t> powers;
  for (size_t power = 1; power <= limit; power *= 2) powers.push_back(power);
  return powers;
}

template <class Choose>
std::vector<Size> not_dividing(const Size& global, const Limits& limits, const Choose& choose) {
  Extents extents;
  for (unsigned axis = 0; axis < Size::max_dims; ++axis) {
    extents[axis] =
        choose(global[axis], std::min({global[axis], limits.max_axes[axis], limits.max_group}));
  }
  std::vector<Size> sizes = combinations(global.dims(), extents, limits.max_group);
  std::erase_if(sizes, [&](const Size& local) { return divides(local, global); });
  return sizes;
}

}  // namespace

std::vector<Size> split_sizes(const Size& global, const Limits& limits) {
  return not_dividing(global, limits, [](size_t extent, size_t limit) {
    return is_short_of_divisors(extent) ? powers_up_to(limit) : divisors_up_to(extent, limit);
  });
}

std::vector<Size> non_dividing_sizes(const Size& global, const Limits& limits) {
  return not_dividing(global, limits,
                      [](size_t /*extent*/, size_t limit) { return powers_up_to(limit); });
}

}  // namespace lwstune
