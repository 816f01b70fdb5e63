#pragma once

#include <optional>
#include <span>

#include "core/size.hpp"

namespace lwstune {

// A settled launch of the same kernel on the same device.
struct Neighbour {
  Shape shape;
  Size local;  // Its baseline if nothing was gained.
  double gain = 1;
};

// A size for a shape that was never measured, from the winners of the nearest that were. Nothing
// where they are far away, disagree or gained little. With `may_split` it need not divide the
// range.
std::optional<Size> predict_size(const Shape& shape, std::span<const Neighbour> neighbours,
                                 const Size& max_axes, bool may_split);

}  // namespace lwstune
