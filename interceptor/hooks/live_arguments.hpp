#pragma once

#include "common/opencl/live_argument.hpp"
#include "interceptor/hooks/records.hpp"

namespace lwstune {

// What the host last set a kernel's arguments to. Throws SkipLaunch for one that cannot be
// captured.
std::vector<LiveArgument> arguments_of(const KernelRecord& kernel);

// For the guards of a host's kernel.
extern const ObjectLookup host_objects;

}  // namespace lwstune
