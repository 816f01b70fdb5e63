#pragma once

#include <lwstune/recording.hpp>

#include "common/opencl/launch_call.hpp"

namespace lwstune {

// A driver's recording of launches.
class Recorder {
 public:
  virtual ~Recorder() = default;
  virtual Recording::Way way() const = 0;
  // False if nothing was enqueued.
  virtual bool replay(cl_uint wait_count, const cl_event* waits, cl_event* event) = 0;
};

struct PlainLaunch {
  cl_kernel kernel;
  NDRange range;
};

// Null if the device cannot record, or refuses to.
std::unique_ptr<Recorder> record(cl_context context, cl_device_id device, cl_command_queue queue,
                                 const std::vector<PlainLaunch>& launches);

}  // namespace lwstune
