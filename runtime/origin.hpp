#pragma once

#include <string_view>

#include "core/workload.hpp"

namespace lwstune {

// Whether an environment variable chooses or configures an OpenCL loader or driver.
bool is_driver_variable(std::string_view name);
bool is_compiler_variable(std::string_view name);
Variables driver_variables();

// Those that can change what a compiler makes of a source, and so are part of a program's id.
Variables compiler_variables();

// Where a capture made in this process comes from.
Provenance provenance(const DeviceFacts& device, const ProgramId& program);

// CPU drivers keep a work-group's private memory on the stack of a default thread.
Bytes thread_stack_size();

}  // namespace lwstune
