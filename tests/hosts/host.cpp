#include "tests/hosts/host.hpp"

#include <numeric>

std::string argument;

const char* const twist_source = R"(
kernel void twist(global uint* data, uint factor) {
  data[get_global_id(0)] = data[get_global_id(0)] * factor + 1;
})";

cl::Device Host::first_device() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> all;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
      all.insert(device.getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_GPU ? all.begin() : all.end(),
                 device);
    }
  }
  return all.at(0);
}

Host::Host(const cl::Device& chosen, cl_command_queue_properties properties)
    : device(chosen), context(device), queue(context, device, properties) {}

cl::Program Host::build(const std::string& source, const std::string& options) const {
  cl::Program program(context, source);
  program.build(options.c_str());
  return program;
}

cl::Buffer Host::buffer(size_t count, cl_mem_flags flags) const {
  std::vector<cl_uint> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 7U);
  return {context, flags | CL_MEM_COPY_HOST_PTR, count * sizeof(cl_uint), numbers.data()};
}

cl::Kernel Host::twist(const cl::Program& program, const cl::Buffer& data, cl_uint factor) {
  return kernel_of(program, "twist", data, factor);
}

cl::Event Host::launch(const cl::Kernel& kernel, const std::vector<cl::Event>& waits) const {
  cl::Event event;
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, items, 1, &waits, &event);
  return event;
}

uint64_t Host::checksum(const cl::Buffer& data) const {
  std::vector<cl_uint> numbers(data.getInfo<CL_MEM_SIZE>() / sizeof(cl_uint));
  queue.finish();
  queue.enqueueReadBuffer(data, CL_TRUE, 0, numbers.size() * sizeof(cl_uint), numbers.data());
  return std::accumulate(numbers.begin(), numbers.end(), uint64_t{0},
                         [](uint64_t sum, cl_uint number) { return sum * 1000003 + number; });
}

void Host::use(const cl::Program& program) const {
  const cl::Buffer data = buffer();
  launch(twist(program, data));
  print(data);
}

int main(int argc, char** argv) try {
  Scenarios scenarios = argument_scenarios();
  scenarios.merge(build_scenarios());
  scenarios.merge(generated_scenarios());
  scenarios.merge(guard_scenarios());
  scenarios.merge(long_run_scenarios());
  scenarios.merge(lifetime_scenarios());
  scenarios.merge(range_scenarios());
  scenarios.merge(vendor_scenarios());
  argument = argc > 2 ? argv[2] : "";
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  scenarios.at(argc > 1 ? argv[1] : "plain")();
} catch (const cl::Error& error) {
  std::fprintf(stderr, "%s failed with %d\n", error.what(), error.err());
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
