#pragma once

#include "runtime/opencl.hpp"

namespace lwstune {

// Negative if the command failed, or the driver will not say.
inline cl_int status_of(cl_event event) {
  cl_int status = CL_INVALID_EVENT;
  api.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return status;
}

// From the first piece of a launch, if there is one, to the last. Zero where the driver has none.
inline Stamps stamps_of(cl_event last, cl_event first = nullptr) {
  const auto stamp = [](cl_event event, cl_profiling_info name) {
    cl_ulong time = 0;
    api.clGetEventProfilingInfo(event, name, sizeof time, &time, nullptr);
    return Duration(time);
  };
  if (first == nullptr) first = last;
  return {stamp(first, CL_PROFILING_COMMAND_QUEUED), stamp(first, CL_PROFILING_COMMAND_SUBMIT),
          stamp(first, CL_PROFILING_COMMAND_START), stamp(last, CL_PROFILING_COMMAND_END)};
}

}  // namespace lwstune
