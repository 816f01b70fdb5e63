#pragma once

#include "core/workload.hpp"
#include "runtime/opencl.hpp"

namespace lwstune {

// The parameters of clEnqueueNDRangeKernel.
struct LaunchCall {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_uint dims;
  const size_t* offset;
  const size_t* global;
  const size_t* local;
  cl_uint wait_count;
  const cl_event* waits;
  cl_event* event;

  Shape shape() const { return {{dims, global}, {dims, local}, is_offset({dims, offset})}; }

  cl_int send() const {
    return api.clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, local, wait_count, waits,
                                      event);
  }
};

}  // namespace lwstune
