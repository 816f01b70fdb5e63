/* OpenCL's handle types, declared here so that your own choice of OpenCL headers and version
 * stands. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct _cl_device_id* cl_device_id;
typedef struct _cl_context* cl_context;
typedef struct _cl_command_queue* cl_command_queue;
typedef struct _cl_mem* cl_mem;
typedef struct _cl_sampler* cl_sampler;
typedef struct _cl_kernel* cl_kernel;
typedef struct _cl_event* cl_event;

/* The signature of clEnqueueNDRangeKernel. */
typedef int32_t (*lwstune_enqueue_function)(cl_command_queue, cl_kernel, uint32_t, const size_t*,
                                            const size_t*, const size_t*, uint32_t, const cl_event*,
                                            cl_event*);
