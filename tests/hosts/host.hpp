#pragma once

// test_host SCENARIO [ARGUMENT] is an ordinary OpenCL program that knows nothing of lwstune. It
// prints its results and what the driver told it, so that a test can compare runs.

#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <fmt/core.h>

#include <CL/opencl.hpp>
#include <map>
#include <string>
#include <vector>

constexpr size_t items = 1 << 18;

// `twist` is in place. The scenarios launch it in work-groups of one.
extern const char* const twist_source;

struct Host {
  explicit Host(const cl::Device& chosen = first_device(),
                cl_command_queue_properties properties = 0);
  static cl::Device first_device();

  cl::Program build(const std::string& source, const std::string& options = "") const;
  // Filled with numbers that differ.
  cl::Buffer buffer(size_t count = items, cl_mem_flags flags = 0) const;
  static cl::Kernel twist(const cl::Program& program, const cl::Buffer& data, cl_uint factor = 3);
  cl::Event launch(const cl::Kernel& kernel, const std::vector<cl::Event>& waits = {}) const;
  uint64_t checksum(const cl::Buffer& data) const;
  void print(const cl::Buffer& data) const { fmt::print("{:016x}\n", checksum(data)); }
  // Launches `twist` once and prints the result.
  void use(const cl::Program& program) const;

  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
};

template <class... Arguments>
cl::Kernel kernel_of(const cl::Program& program, const char* name, const Arguments&... arguments) {
  cl::Kernel kernel(program, name);
  cl_uint index = 0;
  (kernel.setArg(index++, arguments), ...);
  return kernel;
}

extern std::string argument;

using Scenarios = std::map<std::string, void (*)()>;
Scenarios argument_scenarios();
Scenarios build_scenarios();
Scenarios generated_scenarios();
Scenarios guard_scenarios();
Scenarios long_run_scenarios();
Scenarios lifetime_scenarios();
Scenarios range_scenarios();
Scenarios vendor_scenarios();
