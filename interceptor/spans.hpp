#pragma once

#include "runtime/opencl.hpp"

namespace lwstune {

// From now on the host's event reports the beginning of `first` as its own.
void begin_event_at(cl_event event, cl_event first);

}  // namespace lwstune
