#pragma once

#include <string>
#include <vector>

#include "core/obstacle.hpp"
#include "interceptor/launch_call.hpp"
#include "interceptor/records.hpp"

namespace lwstune {

// One launch on its way to the spool. Its memory is copied in queue order, and nothing here waits:
// a user event that the host sets later may hold up the queue.
class Capture {
 public:
  // Describes the launch. Throws Obstacle for an argument that cannot be captured.
  Capture(const LaunchCall& call, const KernelRecord& kernel, const KnownDevice& device);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  // Must not run between `start` and `is_over`, while the driver may still write to our memory.
  ~Capture();

  Bytes size() const;
  // Claims room under the capture limit, or throws Obstacle. False if the folder has its fill.
  bool reserve(const fs::path& folder, const std::string& name);
  // Enqueues the copies. If one cannot be, the capture comes to nothing.
  void start() noexcept;
  const std::vector<cl_event>& events() const { return events_; }

  bool is_over() const;
  // Writes it to the spool if every copy worked.
  void publish();

 private:
  // The part of a root buffer, or the image, that the arguments reach.
  struct Span {
    cl_mem root = nullptr;
    size_t begin = 0;
    size_t end = 0;
    bool is_hidden = false;  // The host may not read it.
    std::string bytes;
    Handle<cl_mem> staging;
  };

  Argument describe(const ArgumentRecord& argument);
  MemoryArgument add_buffer(cl_mem buffer);
  MemoryArgument add_image(cl_mem image, cl_mem_object_type type);
  void settle_spans();
  void copy(Span& span, const Memory& memory);

  LaunchCall call_;
  Launch launch_;
  std::vector<Span> spans_;  // In step with `launch_.memory`.
  std::vector<cl_mem> image_parents_;
  std::vector<cl_event> events_;
  fs::path folder_;
  std::string name_;
  Bytes reserved_;
  bool is_whole_ = false;
};

}  // namespace lwstune
