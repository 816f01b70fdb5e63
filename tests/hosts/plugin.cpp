// Like a Python extension: the only part of its process that is linked to OpenCL.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdio>
#include <vector>

extern "C" __attribute__((visibility("default"))) int work() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  const char* source =
      "kernel void count(global int* out) { out[get_global_id(0)] = get_global_id(0); }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "count", nullptr);
  std::vector<int> numbers(1 << 18);
  const size_t global = numbers.size();
  const size_t local = 1;
  cl_mem out =
      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, global * sizeof(int), numbers.data(), nullptr);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &out);
  clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, &local, 0, nullptr, nullptr);
  const cl_int error = clEnqueueReadBuffer(queue, out, CL_TRUE, 0, global * sizeof(int),
                                           numbers.data(), 0, nullptr, nullptr);
  std::printf("%d\n", numbers.back());
  return error;  // Releases nothing, as OpenCV does.
}
