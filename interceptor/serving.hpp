#pragma once

#include <memory>

#include "interceptor/records.hpp"

namespace lwstune {

// Builds a stored binary beside the host's program. Null, after a warning, if the driver refuses.
std::unique_ptr<StandIn> make_stand_in(cl_program host_program, cl_device_id device,
                                       const char* options, Binary& binary);

}  // namespace lwstune
