// Several ways to compute one 3x3 convolution over square planes.
#pragma once

#include <lwstune/types.hpp>

namespace example {

// Each work-item computes `pixels` neighbours in a row for each of `filters` filters.
struct Blocking {
  size_t pixels;
  size_t filters;
  bool is_padded =
      false;  // An earlier launch puts zeros around the input, so that no load is tested.

  std::string kernel() const {
    return (is_padded ? "padded_" : "conv_") + std::to_string(pixels) + '_' +
           std::to_string(filters);
  }
  lwstune::Size global(const lwstune::Size& planes) const {
    return {(planes[0] + pixels - 1) / pixels, planes[1], planes[2] / filters};
  }
};

inline constexpr std::array<Blocking, 6> blockings{
    {{1, 1}, {4, 1}, {1, 4}, {2, 4}, {4, 4}, {2, 4, true}}};

// The kernels check their bounds, so that their range may be rounded up.
inline constexpr const char* convolutions = R"(
#define CONVOLUTION(NAME, PIXELS, FILTERS, IS_PADDED)                                              \
  kernel void NAME(global float* out, global const float* in, global const float* weights,         \
                   int side, int channels, int filters) {                                          \
    const int x = get_global_id(0) * PIXELS, y = get_global_id(1), z = get_global_id(2) * FILTERS; \
    if (x >= side || y >= side || z >= filters) return;                                            \
    float sums[FILTERS][PIXELS] = {{0}};                                                           \
    for (int channel = 0; channel < channels; ++channel)                                           \
      for (int row = 0; row < 3; ++row) {                                                          \
        float line[PIXELS + 2];                                                                    \
        for (int at = 0; at < PIXELS + 2; ++at) {                                                  \
          const int u = x + at - 1, v = y + row - 1;                                               \
          if (IS_PADDED) line[at] = in[(channel * (side + 2) + v + 1) * (side + 4) + u + 1];       \
          else if (u < 0 || v < 0 || u >= side || v >= side) line[at] = 0;                         \
          else line[at] = in[(channel * side + v) * side + u];                                     \
        }                                                                                          \
        for (int filter = 0; filter < FILTERS; ++filter)                                           \
          for (int tap = 0; tap < 3; ++tap) {                                                      \
            const float weight = weights[((z + filter) * channels + channel) * 9 + row * 3 + tap]; \
            for (int at = 0; at < PIXELS; ++at) sums[filter][at] += line[at + tap] * weight;       \
          }                                                                                        \
      }                                                                                            \
    for (int filter = 0; filter < FILTERS; ++filter)                                               \
      for (int at = 0; at < PIXELS; ++at)                                                          \
        if (x + at < side) out[((z + filter) * side + y) * side + x + at] = sums[filter][at];      \
  }
CONVOLUTION(conv_1_1, 1, 1, false)
CONVOLUTION(conv_4_1, 4, 1, false)
CONVOLUTION(conv_1_4, 1, 4, false)
CONVOLUTION(conv_2_4, 2, 4, false)
CONVOLUTION(conv_4_4, 4, 4, false)
CONVOLUTION(padded_2_4, 2, 4, true)

kernel void pad(global float* out, global const float* in, int side, int channels) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x >= side + 4 || y >= side + 2 || z >= channels) return;
  const bool is_inside = x > 0 && y > 0 && x <= side && y <= side;
  out[(z * (side + 2) + y) * (side + 4) + x] = is_inside ? in[(z * side + y - 1) * side + x - 1] : 0;
}
)";

}  // namespace example
