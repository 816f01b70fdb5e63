#pragma once

#include <vector>

#include "core/device.hpp"
#include "core/landscape.hpp"

namespace lwstune {

struct Sample {
  Status status = Status::ok;
  Duration time{};
};

// All that the search can do to a launch.
class Meter {
 public:
  virtual ~Meter() = default;

  virtual Sample run(const Size& local) = 0;
  // Whether the size gives the baseline's output: `ok`, or why not.
  virtual Status verify(const Size& local) = 0;
  virtual bool is_out_of_time() const { return false; }
};

// All that the search knows beforehand. A kernel's name is not part of it.
struct Problem {
  Size global;
  Size baseline;
  Limits limits;
  size_t preferred_multiple = 1;
  DeviceType type = DeviceType::other;
  uint32_t compute_units = 1;
  std::vector<Size> candidates;
  std::vector<Size> hints;     // Winners of related launches, legal here or not.
  std::vector<Timing> barred;  // Sizes that an earlier attempt did not survive.
  bool is_nvidia = false;
};

// With every legal size as a candidate.
inline Problem make_problem(const DeviceFacts& device, const Shape& shape, size_t max_group,
                            size_t preferred_multiple) {
  const Limits limits{device.limits.max_axes, max_group};
  return {.global = shape.global,
          .baseline = shape.baseline,
          .limits = limits,
          .preferred_multiple = preferred_multiple,
          .type = device.type,
          .compute_units = device.compute_units,
          .candidates = legal_sizes(shape.global, limits),
          .is_nvidia = contains(device.name + device.vendor, "NVIDIA")};
}

// CPU drivers compile a kernel anew for each size, outside its timestamps: 170 to 360 ms on PoCL.
inline Duration new_size_cost(const Problem& problem) {
  return std::chrono::milliseconds(problem.type == DeviceType::cpu ? 250 : 0);
}

// What the host adds to a launch that it waits for.
constexpr Duration launch_overhead = std::chrono::microseconds(16);

}  // namespace lwstune
