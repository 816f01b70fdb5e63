// Programs whose kernels gain from a specialized copy, and that later break what it assumes.
#include <future>
#include <numeric>

#include "tests/hosts/host.hpp"

namespace {

constexpr size_t count = 4096;
constexpr size_t size = count * sizeof(cl_uint);

// With `in` the same as `out` it doubles each number `steps` times, which `restrict` would undo.
constexpr const char* pile_source = R"(
size_t place(void) { return get_group_id(0) * get_local_size(0) + get_local_id(0); }
kernel void pile(global uint* out, global const uint* in, int steps) {
  const size_t i = place();
  for (int step = 0; step < steps; ++step) out[i] += in[i];
  if (steps > 5) out[i] += get_local_id(0) + get_num_groups(0) + get_global_offset(0);
})";

cl::Event launch(const Host& host, const cl::Kernel& kernel, size_t offset = 0) {
  cl::Event event;
  host.queue.enqueueNDRangeKernel(kernel, offset, count, 2, nullptr, &event);
  return event;
}

// Three usual launches, and then one that the argument describes.
void pile() {
  const Host host;
  cl::Buffer out = host.buffer(count);
  const cl::Buffer in = host.buffer(count);
  cl::Kernel kernel = kernel_of(host.build(pile_source), "pile", out, in, 4);
  for (int round = 0; round < (argument == "scalar" ? 1000 : 3); ++round)
    launch(host, kernel).wait();

  std::vector<cl_uint> numbers(count, 3);
  const cl_buffer_region all{0, size};
  cl::Buffer other = in;
  if (argument == "clone") kernel = kernel.clone();
  if (argument == "twice" || argument == "clone" || argument == "thread") other = out;
  if (argument == "part") other = out.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &all);
  if (argument == "new") other = host.buffer(count);
  if (argument == "host_pointer") {
    out = cl::Buffer(host.context, CL_MEM_USE_HOST_PTR, size, numbers.data());
    other = cl::Buffer(host.context, CL_MEM_USE_HOST_PTR, size, numbers.data());
  }
  const auto set = [&] {
    kernel.setArg(0, out);
    kernel.setArg(1, other);
    kernel.setArg(2, argument == "scalar" ? 7 : 4);
  };
  std::async(argument == "thread" ? std::launch::async : std::launch::deferred, set).get();
  launch(host, kernel, argument == "offset" ? 64 : 0);
  host.print(out);
}

void copy_questions() {
  const Host host(Host::first_device(), CL_QUEUE_PROFILING_ENABLE);
  const cl::Buffer out = host.buffer(count);
  const cl::Buffer in = host.buffer(count);
  const cl::Program program = host.build(pile_source, "-cl-kernel-arg-info");
  const cl::Kernel kernel = kernel_of(program, "pile", out, in, 4);
  const cl::Event event = launch(host, kernel);
  host.print(out);
  fmt::print("{} {} {} {}\n", kernel.getInfo<CL_KERNEL_FUNCTION_NAME>(),
             kernel.getInfo<CL_KERNEL_PROGRAM>()() == program(),
             kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(0),
             program.getInfo<CL_PROGRAM_KERNEL_NAMES>());
  fmt::print("{} {} {}\n", event.getInfo<CL_EVENT_COMMAND_TYPE>(),
             event.getInfo<CL_EVENT_COMMAND_QUEUE>()() == host.queue(),
             event.getProfilingInfo<CL_PROFILING_COMMAND_END>() >
                 event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
}

// The argument names the kernel.
void special() {
  const Host host;
  const std::map<std::string, std::string> sources{
      {"counts", R"(global uint seen[4096];
KERNEL(counts) { out[get_global_id(0)] = seen[get_global_id(0)] = in[0] * steps; }
KERNEL(reads) { out[get_global_id(0)] += seen[get_global_id(0)]; })"},
      {"prints", R"(KERNEL(prints) { if (++out[get_global_id(0)] == 9) printf("%d\n", steps); })"},
      {"calls", R"(KERNEL(reads) { out[get_global_id(0)] += in[get_global_id(0)] * steps; }
KERNEL(calls) { reads(out, in, steps + 1); })"},
      {"swaps", R"(KERNEL(swaps) {
  local uint tile[2];
  tile[get_local_id(0)] = in[get_global_id(0)] * steps;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] += tile[1 - get_local_id(0)];
})"}};
  const cl::Program program = host.build(
      "#define KERNEL(name) kernel void name(global uint* out, global const uint* in, int "
      "steps)\n" +
          sources.at(argument),
      argument == "counts" ? "-cl-std=CL2.0" : "");
  const cl::Buffer out = host.buffer(count);
  const cl::Buffer in = host.buffer(count);
  for (int round = 0; round < 2; ++round)
    launch(host, kernel_of(program, argument.c_str(), out, in, 4));
  if (argument == "counts") launch(host, kernel_of(program, "reads", out, in, 4));
  host.print(out);
}

}  // namespace

Scenarios guard_scenarios() {
  return {{"pile", pile}, {"copy_questions", copy_questions}, {"special", special}};
}
