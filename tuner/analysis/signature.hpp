#pragma once

#include "common/kernel_analysis.hpp"
#include "common/opencl/opencl.hpp"
#include "common/workload.hpp"

namespace lwstune {

// The kind of each kernel parameter. The program must be built with -cl-kernel-arg-info.
std::vector<ParameterKind> parameters_of(cl_kernel kernel);

// Throws SkipLaunch if an argument is of the wrong kind, such as plain bytes for a buffer.
void check_arguments(const std::vector<ParameterKind>& parameters, const Launch& launch);

}  // namespace lwstune
