#pragma once

#include <lwstune/kernel.hpp>

namespace lwstune {

class Tuner;

// Launches that are made again and again with the same arguments, such as a network's. Use it from
// one thread at a time.
class LWSTUNE_API Recording {
 public:
  enum class Way : uint8_t { plain, command_buffer, qualcomm };

  // The queue is in order. It and the tuner must outlive the recording.
  Recording(Tuner& tuner, Ref<cl_command_queue> queue);
  Recording(Recording&& other) noexcept;
  Recording& operator=(Recording&& other) noexcept;
  ~Recording();

  // Adds a launch with the arguments that the kernel has now. Its memory objects must outlive the
  // last `replay`.
  Recording& add(const Kernel& kernel, const Range& range);

  // Makes the launches in order. Until all are tuned they go through the tuner one by one. Then
  // they are recorded, unless one needs a split, a specialized copy or a batch-size modifier.
  void replay(const Waits& waits = {}, EventOut event = {});
  // How the last `replay` went.
  Way way() const;

 private:
  struct State;
  State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace lwstune
