#pragma once

#include <lwstune/kernel.hpp>

namespace lwstune {

// One piece of work that several kernels can do, such as a convolution. The first alternative gives
// the right output. Use it from one thread at a time.
class LWSTUNE_API Operation {
 public:
  struct State;

  // The name tells it from others with the same kernels and ranges. Without a tolerance, the
  // alternatives must agree bit for bit.
  explicit Operation(std::string name, std::optional<Space::Tolerance> tolerance = {});
  Operation(Operation&& other) noexcept;
  Operation& operator=(Operation&& other) noexcept;
  ~Operation();

  // Adds a launch, with the arguments that the kernel has now, to the end of an alternative. Its
  // memory objects must outlive the operation's last `enqueue`.
  Operation& offer(const std::string& alternative, const Kernel& kernel, const Range& range);

  // Limits the comparison to these. By default it covers all memory that every alternative uses.
  Operation& output(Ref<cl_mem> memory);

 private:
  friend class Tuner;
  State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace lwstune
