// Vendors' hints and the other properties of contexts and queues that can change a kernel's speed.
#pragma once

#include "common/opencl/opencl.hpp"

namespace lwstune {

// Those that matter for speed, out of a list that ends with a zero. The list may be null.
Properties properties_in(const cl_ulong* list);
// Those of the queue and its context, as far as the driver tells them.
Properties properties_of(cl_command_queue queue);

// Each takes the properties that are meant for it, and no unknown one.
Handle<cl_context> create_context(cl_device_id device, const Properties& properties);
Handle<cl_command_queue> create_queue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties bits,
                                      const Properties& properties);

}  // namespace lwstune
