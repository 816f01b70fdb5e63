#pragma once

#include <vector>

#include "common/opencl/live_argument.hpp"
#include "tuner/measure/measurement_context.hpp"

namespace lwstune {

// A kernel with its arguments set, on buffers and images of its own, never the host's.
struct PreparedLaunch {
  Handle<cl_kernel> kernel;
  NDRange range;
  Candidate baseline;
  std::string name;
  std::vector<LiveArgument> arguments;
  std::vector<Region> regions;
  std::map<size_t, std::string> expected;  // By region, the output that its workload file gives.
  std::vector<Handle<cl_mem>> memory;      // The regions, and sub-buffers of them.
  std::vector<Handle<cl_sampler>> samplers;
  int32_t own_batch = 0;  // The host's batch-size modifier.
};

// Throws SkipLaunch if there is no such kernel.
Handle<cl_kernel> make_kernel(cl_program program, const std::string& name);

// Memory that several launches use, by name. The first of them owns it.
using SharedMemory = std::map<std::string, Region>;

// Allocates and fills a launch's memory. `program` is the baseline's. Throws SkipLaunch if the
// launch does not fit its kernel.
PreparedLaunch prepare_launch(const MeasurementContext& measurement, cl_program program,
                              const Launch& launch, SharedMemory* shared = nullptr);
// Replaces the kernel with that of a candidate's own program, on the same memory. Throws
// SkipLaunch.
void use_program(PreparedLaunch& prepared, cl_program program, const Candidate& candidate);

}  // namespace lwstune
