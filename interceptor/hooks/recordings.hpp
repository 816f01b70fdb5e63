// Hooks for command buffers and for Qualcomm's recordable queues.
#pragma once

#include "interceptor/hooks/records.hpp"

namespace lwstune {

// The hook for a function of these two extensions; any other function as it is.
void* hooked_recording_function(std::string_view name, void* function);

// clEnqueueNDRangeKernel on a recordable queue.
cl_int record_on_queue(const LaunchCall& call, const QueueRecord& queue);

}  // namespace lwstune
