#pragma once

#include <optional>
#include <span>

#include "common/size.hpp"

namespace lwstune {

// A measured configuration of the same kernel on the same device.
struct Neighbour {
  Shape shape;
  Size local;  // The best local work size; the baseline if nothing was gained.
  double gain = 1;
};

// A kernel's settled launches, in order of their number of work-items, so that finding the nearest
// does not look at them all.
class Neighbours {
 public:
  explicit Neighbours(std::vector<Neighbour> all);

  // The few that have a say on this shape.
  std::vector<Neighbour> nearest_to(const Shape& shape) const;

 private:
  std::vector<Neighbour> all_;
};

// Predicts a local work size for an unmeasured shape from its nearest neighbours. Returns nothing
// if they are far away, disagree or gained little. With `may_split` the size need not divide the
// global work size.
std::optional<Size> predict_size(const Shape& shape, std::span<const Neighbour> neighbours,
                                 const Size& max_axes, bool may_split);

}  // namespace lwstune
