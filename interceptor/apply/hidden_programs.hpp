#pragma once

#include <memory>

#include "common/opencl/cl_headers.hpp"

namespace lwstune {

// Counts one more program of ours in a host's context, for as long as the result lives.
std::shared_ptr<void> count_hidden_program(cl_context context);
size_t hidden_programs_in(cl_context context);

}  // namespace lwstune
