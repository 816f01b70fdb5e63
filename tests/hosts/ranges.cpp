// Ranges without a good divisor, and ranges that keep changing.
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <random>
#include <thread>

#include "tests/hosts/host.hpp"

namespace {

// One launch of a prime range behind a user event.
void awkward() {
  const Host host(
      Host::first_device(),
      CL_QUEUE_PROFILING_ENABLE | (argument.empty() ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
  const cl::Program program = host.build(R"(kernel void step_on(global uint* data) {
      const size_t at = get_global_id(1) * 128 + get_global_id(0);
      data[at] = data[at] * 3 + 1; })");
  const cl::Buffer data = host.buffer();
  const cl::Kernel kernel = kernel_of(program, "step_on", data);
  cl::UserEvent gate(host.context);
  const std::vector<cl::Event> waits{gate};
  cl::Event event;
  host.queue.enqueueNDRangeKernel(kernel, {3, 5}, {67, 29}, {1, 1}, &waits, &event);
  static std::atomic<int> callbacks;
  event.setCallback(CL_COMPLETE,
                    [](cl_event /*event*/, cl_int /*status*/, void* /*data*/) { ++callbacks; });
  host.queue.flush();
  fmt::print("held back: {}\n", event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_RUNNING);
  gate.setStatus(CL_COMPLETE);
  event.wait();

  // Through another queue, so that only the event stands between this and the pieces.
  Host other = host;
  other.queue = cl::CommandQueue(host.context, host.device);
  other.print(data);
  fmt::print(stderr, "{} ns\n",
             event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                 event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
  while (callbacks == 0) std::this_thread::yield();
  fmt::print("callbacks: {}\n", callbacks.load());
}

// One thread launches, and another reads through the same in-order queue. Each read must see whole
// launches.
void shared_queue() {
  const Host host;
  constexpr size_t prime = 1021;
  const cl::Buffer data = host.buffer(prime);
  const cl::Kernel kernel =
      kernel_of(host.build("kernel void raise(global uint* data) { ++data[get_global_id(0)]; }"),
                "raise", data);
  std::atomic<bool> is_done = false;
  size_t torn = 0;
  std::thread reader([&] {
    for (std::vector<cl_uint> numbers(prime); !is_done; std::this_thread::yield()) {
      cl::Event read;
      host.queue.enqueueReadBuffer(data, CL_FALSE, 0, prime * sizeof(cl_uint), numbers.data(),
                                   nullptr, &read);
      read.wait();
      torn += numbers.back() - numbers.front() != prime - 1;
    }
  });
  for (int round = 0; round < 3000; ++round) {
    host.queue.enqueueNDRangeKernel(kernel, cl::NullRange, prime, 1);
    if (round % 4 == 0) host.queue.finish();
  }
  is_done = true;
  reader.join();
  fmt::print("{} torn\n", torn);
}

// The argument is a number of items.
void sized() {
  const Host host;
  const cl::Buffer data = host.buffer(2 * items);
  const cl::Program program = host.build(
      std::string(twist_source) +
      "kernel void measure(global uint* data) { data[get_global_id(0)] += get_global_size(0); }");
  for (const cl::Kernel& kernel :
       {Host::twist(program, data), kernel_of(program, "measure", data)}) {
    host.queue.enqueueNDRangeKernel(kernel, cl::NullRange, std::stoul(argument), 1);
  }
  host.print(data);
}

// Moves on to another shape every few seconds, checks each result, and ends when a file named
// `stop` appears.
void drifting() {
  const Host host;
  const cl::Program program = host.build(twist_source);
  std::minstd_rand random(static_cast<unsigned>(getpid()));
  for (size_t round = 0, count = 0; access("stop", F_OK) != 0; ++round) {
    if (round % 50 == 0) count = 20000 + 97 * (random() % 400);
    std::vector<cl_uint> numbers(count + 1);
    const cl::Buffer data = host.buffer(numbers.size());
    const cl::Kernel kernel = Host::twist(program, data);
    host.queue.enqueueNDRangeKernel(kernel, cl::NullRange, count, 1);
    host.queue.enqueueReadBuffer(data, CL_TRUE, 0, numbers.size() * sizeof(cl_uint),
                                 numbers.data());
    for (size_t at = 0; at <= count; ++at) {
      if (numbers[at] != (at < count ? (at + 7) * 3 + 1 : at + 7))
        throw std::runtime_error("wrong output");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

}  // namespace

Scenarios range_scenarios() {
  return {{"awkward", awkward},
          {"sized", sized},
          {"drifting", drifting},
          {"shared_queue", shared_queue}};
}
