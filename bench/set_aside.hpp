#pragma once

#include <algorithm>

#include "common/text.hpp"

namespace lwstune {

// The corpus kernels that play no part in choosing the search's constants.
inline bool is_set_aside(std::string_view kernel) {
  const std::vector<std::string> names = words(
      "attention_scores average_pool box_blur channels_last embedding heat3d im2col linear_int8 "
      "nearest_centroid nv12_to_rgba rope sobel");
  return std::ranges::count(names, kernel) > 0;
}

}  // namespace lwstune
