#pragma once

#include <memory>

#include "interceptor/hooks/records.hpp"

namespace lwstune {

// Builds a second cl_program from a stored binary. Warns and returns null if the driver refuses.
std::unique_ptr<CachedProgram> load_cached_program(cl_program host_program, cl_device_id device,
                                                   const char* options, Binary& binary);

}  // namespace lwstune
