#pragma once

#include <string>

#include "common/opencl/cl_headers.hpp"

namespace lwstune {

// The value of a rule of FAKE_DRIVER_SCRIPT; empty if it is not there.
std::string rule(const std::string& name);

// The first goes beneath the scripted clock, and the second above it.
void add_vendors_extensions(cl_icd_dispatch& table);
void add_recordings(cl_icd_dispatch& table);

int batch_of(cl_kernel kernel);
// Whether it has high performance, or no kernel batching.
bool is_hinted(cl_command_queue queue);

}  // namespace lwstune
