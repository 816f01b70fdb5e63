#pragma once

#include <vector>

#include "common/device.hpp"
#include "common/landscape.hpp"

namespace lwstune {

struct Sample {
  Status status = Status::ok;
  Duration time{};
};

// The search's only way to run a candidate. It is backed by a device, or by recorded timings.
class Meter {
 public:
  virtual ~Meter() = default;
  virtual Sample run(const Candidate& candidate) = 0;
  // Whether the candidate gives the baseline's output: `ok`, or why not.
  virtual Status verify(const Candidate& candidate) = 0;
  virtual bool is_out_of_time() const { return false; }

  // Hints for candidates that need a program of their own. `prepare` names those that run next, to
  // be built in parallel; `keep_only` names those whose programs are worth keeping.
  virtual void prepare(const std::vector<Candidate>& /*candidates*/) {}
  virtual void keep_only(const std::vector<Candidate>& /*candidates*/) {}
  virtual bool can_run(const Candidate& /*candidate*/) { return true; }
};

// What the search knows of a configuration before it measures. The kernel's name is left out.
struct Problem {
  Size global;
  Candidate baseline;
  Limits limits;
  size_t preferred_multiple = 1;
  DeviceType type = DeviceType::other;
  uint32_t compute_units = 1;
  std::vector<Candidate> candidates;
  std::vector<Size> hints;     // Winners of related configurations; they may be illegal here.
  std::vector<Timing> barred;  // Candidates that crashed or hung an earlier worker.
  bool is_nvidia = false;
  // Set if `baseline` is an earlier winner: the host's own launch, which must be beaten too.
  std::optional<Candidate> original;
};

// A problem whose candidates are all the legal local work sizes.
inline Problem make_problem(const DeviceFacts& device, const Shape& shape, size_t max_group,
                            size_t preferred_multiple) {
  const Limits limits{device.limits.max_axes, max_group};
  return {.global = shape.global,
          .baseline = {shape.baseline},
          .limits = limits,
          .preferred_multiple = preferred_multiple,
          .type = device.type,
          .compute_units = device.compute_units,
          .candidates = candidates_of(legal_sizes(shape.global, limits), Cover::exact),
          .is_nvidia = contains(device.name + device.vendor, "NVIDIA")};
}

// CPU drivers compile a kernel anew for each local work size, which profiling events do not show.
// That takes 170 to 360 ms on PoCL.
inline Duration new_size_cost(const Problem& problem) {
  return std::chrono::milliseconds(problem.type == DeviceType::cpu ? 250 : 0);
}

// The cost of enqueueing a launch and waiting for it, beyond the kernel's own time.
constexpr Duration launch_overhead = std::chrono::microseconds(16);

}  // namespace lwstune
