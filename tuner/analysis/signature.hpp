#pragma once

#include <map>

#include "common/kernel_analysis.hpp"
#include "common/opencl/opencl.hpp"
#include "common/workload.hpp"
#include "tuner/analysis/type_names.hpp"

namespace lwstune {

// A program must be built like this to tell its kernels' parameters.
ProgramSpec with_argument_info(ProgramSpec spec);
std::vector<Parameter> parameters_of(cl_kernel kernel);
std::map<std::string, std::vector<Parameter>> parameters_by_kernel(cl_program program);

// Throws SkipLaunch where a launch passes plain bytes for an object or the reverse, or where a
// workload file gives a scalar another type than its parameter has. `types` has an entry for each
// parameter.
void check_arguments(const std::vector<Parameter>& parameters, const std::vector<Elements>& types,
                     const Launch& launch);

}  // namespace lwstune
