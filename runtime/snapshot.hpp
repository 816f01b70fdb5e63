#pragma once

#include "runtime/launch_call.hpp"

namespace lwstune {

// What a kernel's parameter was set to.
using LiveArgument = std::variant<NullArgument, ScalarArgument, LocalArgument, cl_mem, cl_sampler>;

// A launch's inputs on their way to host memory. They are copied in queue order, and nothing here
// waits: a user event that is set later may hold up the queue.
class Snapshot {
 public:
  // Completes `launch` but for its memory's contents. Throws Obstacle for what cannot be copied.
  Snapshot(const LaunchCall& call, Launch launch, const std::vector<LiveArgument>& arguments);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  // Must not run between `start` and `is_over`, while the driver may still write to our memory.
  ~Snapshot();

  const Launch& launch() const { return launch_; }
  Bytes size() const;
  // Enqueues the copies, before the call itself is made. If one cannot be, `is_whole` stays false.
  void start() noexcept;
  // For an out-of-order queue: the call, waiting for the copies, which wait for its own list.
  LaunchCall after_copies(LaunchCall call) const;
  bool is_over() const;
  // Whether `launch` now has all its inputs.
  bool is_whole() const;

 private:
  // The part of a root buffer, or the image, that the arguments reach.
  struct Span {
    cl_mem root = nullptr;
    size_t begin = 0;
    size_t end = 0;
    bool is_hidden = false;  // The host may not read it.
    Handle<cl_mem> staging;
  };

  Argument describe(const LiveArgument& argument);
  MemoryArgument add_buffer(cl_mem buffer);
  MemoryArgument add_image(cl_mem image, cl_mem_object_type type);
  void settle_spans();
  void copy(Span& span, Memory& memory);

  LaunchCall call_;
  Launch launch_;
  std::vector<Span> spans_;  // In step with `launch_.memory`.
  std::vector<cl_mem> image_parents_;
  std::vector<cl_event> events_;
  bool is_enqueued_ = false;
};

}  // namespace lwstune
