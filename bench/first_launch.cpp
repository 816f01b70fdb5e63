// The least that a program can do: first_launch BINARY launches its kernel `k`, and prints its
// peak memory in KiB.
#include <cstdio>

#include "bench/clhpp.hpp"
#include "common/files.hpp"

int main(int argc, char** argv) try {
  using namespace lwstune;
  if (argc != 2) fail("usage: first_launch BINARY");
  const cl::Device device = chosen_cl_device();
  const cl::Context context(device);
  const cl::CommandQueue queue(context, device);
  const std::string binary = read_file(argv[1]);
  const cl::Program program(context, {device},
                            cl::Program::Binaries{{binary.begin(), binary.end()}});
  program.build();
  queue.enqueueNDRangeKernel(cl::Kernel(program, "k"), cl::NullRange, 64);
  queue.finish();
  const std::string status = read_file("/proc/self/status");
  fmt::print("{}\n", std::stol(status.substr(status.find("VmHWM:") + 6)));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
