/* Tunes one kernel through the C interface, and launches it. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <lwstune/lwstune.h>
#include <stdio.h>

enum { items = 1 << 18 };
static int numbers[items];

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem data = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);

  const char* source =
      "kernel void bump(global int* data, int by) { data[get_global_id(0)] += by; }";
  const size_t global = items;
  const size_t local = 1;
  const int by = 5;
  lwstune_tuner* tuner = NULL;
  lwstune_kernel* kernel = NULL;
  lwstune_size best = {0};
  if (lwstune_create(context, device, NULL, &tuner) ||
      lwstune_add(tuner, "bump", source, NULL, LWSTUNE_FIT_EXACT) ||
      lwstune_get_kernel(tuner, "bump", &kernel) || lwstune_set_memory(kernel, 0, data) ||
      lwstune_set_value(kernel, 1, sizeof by, &by) ||
      lwstune_enqueue(tuner, queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL) ||
      lwstune_lookup(tuner, "bump", 1, &global, &local, &best)) {
    fprintf(stderr, "%s\n", lwstune_error_message());
    return 1;
  }
  clEnqueueReadBuffer(queue, data, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL);
  printf("%d, in groups of %zu\n", numbers[items - 1], best.axes[0]);

  lwstune_release_kernel(kernel);
  lwstune_destroy(tuner);
  clReleaseMemObject(data);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
