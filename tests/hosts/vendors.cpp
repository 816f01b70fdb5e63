// Scenarios with command buffers and vendors' extensions.
#include <dlfcn.h>

#include <array>

#include "tests/hosts/host.hpp"

namespace {

constexpr void* none = nullptr;

// With "exported" it comes from the library, as MNN takes it.
template <class Return, class... Args>
Return call(const Host& host, const char* name, Args... args) {
  void* function = argument == "exported" ? dlsym(RTLD_DEFAULT, name)
                                          : clGetExtensionFunctionAddressForPlatform(
                                                host.device.getInfo<CL_DEVICE_PLATFORM>(), name);
  if (function == nullptr) throw cl::Error(CL_INVALID_OPERATION, name);
  return reinterpret_cast<Return (*)(Args...)>(function)(args...);
}

template <class... Args>
void must(const Host& host, const char* name, Args... args) {
  if (const auto error = call<cl_int>(host, name, args...); error != CL_SUCCESS)
    throw cl::Error(error, name);
}

// `follow` reads what `twist` has written. With "once", the buffer is enqueued only once.
void command_buffer() {
  const Host host;
  const cl::Buffer data = host.buffer();
  const cl::Program program =
      host.build(std::string(twist_source) +
                 "kernel void follow(global uint* data) { data[get_global_id(0)] ^= 5; }");
  cl_command_queue queue = host.queue();
  void* buffer = call<void*>(host, "clCreateCommandBufferKHR", 1U, &queue, none, none);
  const size_t one = 1;
  cl_uint point = 0;
  const cl::Kernel twist = Host::twist(program, data);
  const cl::Kernel follow = kernel_of(program, "follow", data);
  must(host, "clCommandNDRangeKernelKHR", buffer, none, none, twist(), 1U, none, &items, &one, 0U,
       none, &point, none);
  must(host, "clCommandNDRangeKernelKHR", buffer, none, none, follow(), 1U, none, &items, &one, 1U,
       &point, none, none);
  must(host, "clFinalizeCommandBufferKHR", buffer);
  for (int replay = argument == "once" ? 2 : 0; replay < 3; ++replay) {
    must(host, "clEnqueueCommandBufferKHR", 0U, none, buffer, 0U, none, none);
    host.queue.finish();
    host.print(data);
  }
  must(host, "clReleaseCommandBufferKHR", buffer);
}

// The second replay patches the range to one that 64 does not divide.
void recording() {
  const Host host;
  const cl::Buffer data = host.buffer();
  const cl::CommandQueue recordable(
      clCreateCommandQueue(host.context(), host.device(), 1 << 30, nullptr));
  const cl::Kernel twist = Host::twist(host.build(twist_source), data);
  void* recorded = call<void*>(host, "clNewRecordingQCOM", recordable(), none);
  recordable.enqueueNDRangeKernel(twist, cl::NullRange, items,
                                  argument == "null" ? cl::NullRange : cl::NDRange(1));
  must(host, "clEndRecordingQCOM", recorded);
  const size_t shorter = 1000;
  const std::pair<cl_uint, const size_t*> patch{0, &shorter};
  for (const size_t patches : {0, 1}) {
    must(host, "clEnqueueRecordingQCOM", host.queue(), recorded, size_t{0}, none, size_t{0}, none,
         patches, &patch, size_t{0}, none, 0U, none, none);
    host.print(data);
  }
}

// With "twice", the same kernel is then launched with another range.
void batches() {
  const Host host;
  const cl::Buffer data = host.buffer();
  const cl::Kernel twist = Host::twist(host.build(twist_source), data);
  const cl_int own = 1;
  if (clSetKernelExecInfo(twist(), 0x41E6, sizeof own, &own) != CL_SUCCESS)
    throw cl::Error(1, "clSetKernelExecInfo");
  host.launch(twist);
  if (argument == "twice") host.queue.enqueueNDRangeKernel(twist, cl::NullRange, 8, 1);
  host.print(data);
}

void hinted() {
  Host host;
  const std::array<cl_context_properties, 3> fast{0x40C2, 0x40C3};
  const std::array<cl_queue_properties, 3> unbatched{0x41E7, CL_FALSE};
  if (argument == "context") host.context = cl::Context(host.device, fast.data());
  if (argument == "later") must(host, "clSetPerfHintQCOM", host.context(), 0x40C3U);
  host.queue = cl::CommandQueue(clCreateCommandQueueWithProperties(
      host.context(), host.device(), argument == "queue" ? unbatched.data() : nullptr, nullptr));
  host.use(host.build(twist_source));
}

// A prime range, and a kernel that reads its size and so cannot be split. The argument is the build
// option.
void prime() {
  const Host host;
  const cl::Buffer data = host.buffer();
  const cl::Program program = host.build(
      "kernel void mark(global uint* data) { data[get_global_id(0)] += get_global_size(0) > 0; }",
      argument);
  host.queue.enqueueNDRangeKernel(kernel_of(program, "mark", data), cl::NullRange, 65537, 1);
  host.print(data);
}

}  // namespace

Scenarios vendor_scenarios() {
  return {{"command_buffer", command_buffer},
          {"recording", recording},
          {"batches", batches},
          {"hinted", hinted},
          {"prime", prime}};
}
