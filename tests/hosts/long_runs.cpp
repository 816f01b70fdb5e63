// Programs whose first launches say little of the rest.
#include "tests/hosts/host.hpp"

namespace {

struct Run : Host {
  void send(size_t global, size_t local, cl_uint factor = 3) const {
    queue.enqueueNDRangeKernel(twist(program, data, factor), cl::NullRange, global, local);
    queue.finish();
  }
  ~Run() { print(data); }

  cl::Program program = build(twist_source);
  cl::Buffer data = buffer(32768);
};

void counting() {
  const Run run;
  for (cl_uint step = 1; step <= 300; ++step) run.send(4096, 1, 2 * step + 1);
}

void alternating() {
  const Run run;
  for (int round = 0; round < 20; ++round) run.send(4096, 1, round % 2 == 0 ? 15 : 511);
}

// The argument is its largest global work size, over 64.
void shrinking() {
  const Run run;
  for (size_t rows = std::stoul(argument); rows > 100; --rows) run.send(64 * rows, 1);
}

// The argument is its global work size.
void repeating() {
  const Run run;
  for (int round = 0; round < 8; ++round) run.send(std::stoul(argument), 1);
}

// Tries each size twice, and settles on a poor one.
void self_tuning() {
  const Run run;
  for (size_t turn = 0; turn < 10; ++turn) run.send(4096, size_t{1} << turn / 2);
  for (int round = 0; round < 8; ++round) run.send(4096, 2);
}

// A kernel that runs once comes first, and has as much memory as the one that matters.
void set_up_first() {
  const Host host;
  const cl::Program program =
      host.build(std::string(twist_source) +
                 "kernel void clear(global uint* data) { data[get_global_id(0)] = 5; }");
  const cl::Buffer first = host.buffer(items + 64);
  const cl::Buffer data = host.buffer();
  host.queue.enqueueNDRangeKernel(kernel_of(program, "clear", first), cl::NullRange, 1024, 1);
  host.queue.finish();
  for (int round = 0; round < 8; ++round) host.launch(Host::twist(program, data)).wait();
  host.print(data);
}

void over_svm() {
  const Host host;
  auto* const numbers = static_cast<cl_uint*>(
      clSVMAlloc(host.context(), CL_MEM_READ_WRITE, items * sizeof(cl_uint), 0));
  const cl::Buffer data(host.context, CL_MEM_USE_HOST_PTR, items * sizeof(cl_uint), numbers);
  host.queue.enqueueFillBuffer(data, 7U, 0, items * sizeof(cl_uint));
  host.launch(Host::twist(host.build(twist_source), data));
  host.print(data);
}

}  // namespace

Scenarios long_run_scenarios() {
  return {{"counting", counting},       {"alternating", alternating},   {"shrinking", shrinking},
          {"self_tuning", self_tuning}, {"set_up_first", set_up_first}, {"over_svm", over_svm},
          {"repeating", repeating}};
}
