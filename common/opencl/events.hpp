#pragma once

#include "common/opencl/opencl.hpp"

namespace lwstune {

// The event's execution status; negative if the command or the query failed.
inline cl_int status_of(cl_event event) {
  cl_int status = CL_INVALID_EVENT;
  api.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return status;
}

// A launch's profiling timestamps, each zero if unavailable. For a split launch, pass the events of
// its last and first pieces.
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
