#pragma once

#include <functional>

#include "interceptor/hooks/records.hpp"

namespace lwstune {

// The launches of a command buffer or a recording. Nothing is ever added to the driver's own.
class RecordedLaunches {
 public:
  struct Launch {
    NDRange range;  // As the host gave it.
    Size local;     // As the driver got it.
    // These are empty if nothing is counted or captured.
    Handle<cl_kernel> kernel{};
    KernelRecord record{};
    const Plan* plan = nullptr;
    bool follows_its_input = false;  // An earlier launch of the recording uses its memory.
  };

  // `queue` is the one that the recording is made for, or null if there are several.
  explicit RecordedLaunches(cl_command_queue queue = nullptr) : queue_(queue) {}
  cl_command_queue queue() const { return queue_; }

  // Has `record` record the launch at its stored local work size, if that is a plain one and
  // `may_resize`.
  cl_int add(LaunchCall call, bool may_resize, const std::function<cl_int(const size_t*)>& record);
  // In the order in which they were recorded. After one that could not be kept, none is resized or
  // kept.
  const std::vector<Launch>& all() const { return launches_; }

  // Has `enqueue` replay the recording with a wait list. Before that, counts its launches, and
  // captures their memory as it is then.
  cl_int replay(cl_command_queue queue, cl_uint wait_count, const cl_event* waits,
                const std::function<cl_int(cl_uint, const cl_event*)>& enqueue);

 private:
  cl_command_queue queue_;
  std::vector<Launch> launches_;
  std::set<const void*> memory_;
  bool has_lost_count_ = false;
  bool has_run_ = false;
};

}  // namespace lwstune
