#pragma once

#include "common/opencl/launch_call.hpp"
#include "common/opencl/live_argument.hpp"

namespace lwstune {

// An asynchronous copy of one launch's inputs to host memory, made on the launch's queue. It never
// blocks, since the queue may be waiting for a user event that the host sets later.
class Snapshot {
 public:
  // Fills in `launch`, except for memory contents. Throws SkipLaunch for what cannot be copied.
  Snapshot(const LaunchCall& call, Launch launch, const std::vector<LiveArgument>& arguments);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  // Must not run between `start` and `is_over`, while the driver may still write to our memory.
  ~Snapshot();

  const Launch& launch() const { return launch_; }
  Bytes size() const;
  // Enqueues the copies; call it before the launch. If one fails, `is_complete` stays false.
  void start() noexcept;
  // Returns `call` with the copies as its wait list. The copies wait for the original list.
  LaunchCall after_copies(LaunchCall call) const;
  // Whether every enqueued copy has completed or failed.
  bool is_over() const;
  // Whether `launch` now has all its inputs.
  bool is_complete() const;

 private:
  // The part of a root buffer, or the image, that the arguments reach.
  struct Span {
    cl_mem root = nullptr;
    size_t begin = 0;
    size_t end = 0;
    bool is_hidden = false;  // Its flags forbid host reads, so it is copied through `staging`.
    Handle<cl_mem> staging;
  };

  Argument describe(const LiveArgument& argument);
  MemoryArgument add_buffer(cl_mem buffer);
  MemoryArgument add_image(cl_mem image, cl_mem_object_type type);
  void settle_spans();
  void copy(Span& span, Memory& memory);

  LaunchCall call_;
  Launch launch_;
  std::vector<Span> spans_;  // One for each entry of `launch_.memory`.
  std::vector<cl_mem> image_parents_;
  std::vector<cl_event> events_;
  bool is_enqueued_ = false;
};

}  // namespace lwstune
