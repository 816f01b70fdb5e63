#pragma once

#include <atomic>

#include "common/opencl/cl_headers.hpp"

namespace lwstune {

// Keeps other threads' commands from coming between the pieces of a split launch. A split never
// waits for long: if another thread is inside an enqueue, which may be a blocking one, the launch
// goes out whole.
class QueueGate {
 public:
  // Until this is called, which must be before any split, the gate costs a command one load.
  static void enable() { is_enabled_ = true; }
  static bool is_enabled() { return is_enabled_.load(std::memory_order_relaxed); }

  // Held around each other enqueue.
  class Command {
   public:
    explicit Command(cl_command_queue queue)
        : state_(is_enabled_.load(std::memory_order_relaxed) ? enter(queue) : nullptr) {}
    Command(const Command&) = delete;
    Command& operator=(const Command&) = delete;
    ~Command() {
      if (state_ != nullptr) --*state_;
    }

   private:
    std::atomic<uint32_t>* state_;
  };

  // Held around all the pieces. False if the queue could not be had.
  class Split {
   public:
    explicit Split(cl_command_queue queue);
    Split(const Split&) = delete;
    Split& operator=(const Split&) = delete;
    ~Split();
    explicit operator bool() const { return state_ != nullptr; }

   private:
    std::atomic<uint32_t>* state_ = nullptr;
  };

 private:
  static std::atomic<uint32_t>* enter(cl_command_queue queue);

  static inline constinit std::atomic<bool> is_enabled_;
};

}  // namespace lwstune
