// test_finder LIBRARY opens OpenCL by that name or path, as mobile frameworks do.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdio>
#include <vector>

#define CALL(name) reinterpret_cast<decltype(&(name))>(dlsym(library, #name))

int vendorAnswer();  // NOLINT(readability-identifier-naming)

int main(int /*argc*/, char** argv) {
  void* library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return 1;
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  CALL(clGetPlatformIDs)(1, &platform, nullptr);
  CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = CALL(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = CALL(clCreateCommandQueue)(context, device, 0, nullptr);
  const char* source =
      "kernel void count(global int* out) { out[get_global_id(0)] = get_global_id(0); }";
  cl_program program = CALL(clCreateProgramWithSource)(context, 1, &source, nullptr, nullptr);
  CALL(clBuildProgram)(program, 0, nullptr, nullptr, nullptr, nullptr);
  cl_kernel kernel = CALL(clCreateKernel)(program, "count", nullptr);
  std::vector<int> numbers(1 << 18);
  const size_t global = numbers.size();
  const size_t local = 1;
  cl_mem out = CALL(clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, global * sizeof(int),
                                    numbers.data(), nullptr);
  CALL(clSetKernelArg)(kernel, 0, sizeof(cl_mem), &out);
  CALL(clEnqueueNDRangeKernel)(queue, kernel, 1, nullptr, &global, &local, 0, nullptr, nullptr);
  CALL(clEnqueueReadBuffer)
  (queue, out, CL_TRUE, 0, global * sizeof(int), numbers.data(), 0, nullptr, nullptr);
  std::printf("%d %d\n", numbers.back(), CALL(vendorAnswer)());
}
