// The least that a program can do: first_launch BINARY launches its kernel `k`, and prints its
// peak memory in KiB.
#include <cstdio>

#include "core/files.hpp"
#include "core/settings.hpp"
#include "runtime/build.hpp"
#include "runtime/devices.hpp"

int main(int argc, char** argv) try {
  using namespace lwstune;
  if (argc != 2) fail("usage: first_launch BINARY");
  open_loader();
  const Device device = choose_device(all_devices(), variable("LWSTUNE_DEVICE"));
  const auto context = create("create a context", api.clCreateContext, nullptr, 1U, &device.handle,
                              nullptr, nullptr);
  const auto queue =
      create("create a queue", api.clCreateCommandQueue, context.get(), device.handle, 0U);
  const auto program = build(context.get(), device.handle, {CodeKind::binary, read_file(argv[1])});
  const auto kernel = create("create a kernel", api.clCreateKernel, program.get(), "k");
  const size_t range = 64;
  check(api.clEnqueueNDRangeKernel(queue.get(), kernel.get(), 1, nullptr, &range, nullptr, 0,
                                   nullptr, nullptr),
        "launch");
  check(api.clFinish(queue.get()), "wait");
  const std::string status = read_file("/proc/self/status");
  fmt::print("{}\n", std::stol(status.substr(status.find("VmHWM:") + 6)));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
