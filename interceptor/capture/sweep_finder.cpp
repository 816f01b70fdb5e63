#include "interceptor/capture/sweep_finder.hpp"

#include <algorithm>
#include <utility>

namespace lwstune {
namespace {

constexpr size_t fewest_sizes = 4;

}  // namespace

bool SweepFinder::Sweep::admit(const Shape& shape) {
  Size low = shape.global;
  Size high = shape.global;
  if (!launches.empty() && most.dims() != high.dims()) return false;
  for (unsigned axis = 0; axis < high.dims(); ++axis) {
    low[axis] -= std::min(low[axis], shape.baseline[axis] - 1);
    if (launches.empty()) continue;
    low[axis] = std::max(low[axis], least[axis]);
    high[axis] = std::min(high[axis], most[axis]);
    if (low[axis] > high[axis]) return false;
  }
  least = low;
  most = high;
  return true;
}

std::vector<size_t> SweepFinder::add(size_t id, const Shape& shape, const std::string& scalars) {
  auto [place, end] = sweeps_.equal_range(scalars);
  while (place != end && !place->second.admit(shape)) ++place;
  if (place == end) {
    // One work-group of the whole range could have been rounded up from anything, as in a pyramid.
    if (shape.baseline == shape.global && (scalars != scalars_ || current_.launches.empty()))
      return {};
    if (std::exchange(scalars_, scalars) != scalars || !current_.admit(shape))
      (current_ = {}).admit(shape);
    ++current_.launches[id];
    if (current_.launches.size() < fewest_sizes) return {};
    --current_.launches[id];
    place = sweeps_.emplace(scalars, std::exchange(current_, {}));
    for (const auto& [member, launches] : place->second.launches)
      memberships_.emplace(member, &place->second);
  }
  Sweep& sweep = place->second;
  const auto [own, is_new] = sweep.launches.try_emplace(id);
  if (is_new) memberships_.emplace(id, &sweep);
  if (own->second++ > sweep.usual && sweep.usual != 0) return {};

  std::vector<size_t> members;
  std::vector<uint64_t> counts;
  for (const auto& [member, launches] : sweep.launches) {
    members.push_back(member);
    counts.push_back(launches);
  }
  const auto middle = counts.begin() + std::ssize(counts) / 2;
  std::ranges::nth_element(counts, middle);
  return std::exchange(sweep.usual, *middle) != *middle ? members : std::vector{id};
}

uint64_t SweepFinder::sweep_launches(size_t id) const {
  uint64_t total = 0;
  for (auto [place, end] = memberships_.equal_range(id); place != end; ++place)
    total += std::min(place->second->launches.at(id), place->second->usual);
  return total;
}

}  // namespace lwstune
