#pragma once

#include <string>

#include "core/reason.hpp"
#include "core/workload.hpp"
#include "runtime/opencl.hpp"
#include "runtime/program_id.hpp"

namespace lwstune {

struct Proof {
  Reason reason = Reason::none;  // `none` if the program is shape-free.
  std::string construct;         // What was found, if the compiler said.
  Handle<cl_program> program;    // When cleared: the same kernels, with their argument info.
};

// Asks the device's own compiler, by building the source with every group construct poisoned.
// Unknown counts as not shape-free.
Proof prove_shape_free(cl_context context, cl_device_id device, const ProgramSpec& program,
                       const Identity& identity);

// Throws Obstacle where a launch passes plain bytes for an object, or the reverse.
void check_arguments(cl_kernel kernel, const Launch& launch);

}  // namespace lwstune
