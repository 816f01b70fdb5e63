// Records the loader and driver environment of a process, so that the worker can reproduce it.
#pragma once

#include <string_view>

#include "common/c_library.hpp"
#include "common/workload.hpp"

namespace lwstune {

// Whether an environment variable chooses or configures an OpenCL loader or driver.
bool is_driver_variable(std::string_view name);
bool is_compiler_variable(std::string_view name);
Variables driver_variables();

// The variables that can change the compiled code, and so are part of a program's id.
Variables compiler_variables();

// The device, program and environment to record with a launch that this process captures.
Provenance provenance(const DeviceFacts& device, const CodeIds& ids);

}  // namespace lwstune
