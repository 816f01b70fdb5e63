#pragma once

#include "core/workload.hpp"
#include "runtime/opencl.hpp"

namespace lwstune {

// Throws Obstacle where a launch passes plain bytes for an object, or the reverse.
void check_arguments(cl_kernel kernel, const Launch& launch);

}  // namespace lwstune
