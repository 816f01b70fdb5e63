#pragma once

#include "core/clearance.hpp"
#include "core/workload.hpp"
#include "runtime/opencl.hpp"

namespace lwstune {

// Of a kernel that was built with its argument info.
std::vector<ParameterKind> parameters_of(cl_kernel kernel);

// Throws Obstacle where a launch passes plain bytes for an object, or the reverse.
void check_arguments(const std::vector<ParameterKind>& parameters, const Launch& launch);

}  // namespace lwstune
