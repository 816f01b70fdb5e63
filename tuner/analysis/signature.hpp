#pragma once

#include "common/kernel_analysis.hpp"
#include "common/opencl/opencl.hpp"
#include "common/workload.hpp"
#include "tuner/analysis/type_names.hpp"

namespace lwstune {

// The kind of each kernel parameter. The program must be built with -cl-kernel-arg-info.
std::vector<Parameter> parameters_of(cl_kernel kernel);

// Throws SkipLaunch where a launch passes plain bytes for an object or the reverse, or where a
// workload file gives a scalar another type than its parameter has. `types` has an entry for each
// parameter.
void check_arguments(const std::vector<Parameter>& parameters, const std::vector<Elements>& types,
                     const Launch& launch);

}  // namespace lwstune
