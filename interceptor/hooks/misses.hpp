#pragma once

#include "common/opencl/launch_call.hpp"
#include "interceptor/hooks/records.hpp"

namespace lwstune {

// Lists a launch that the stores do not know in the journal of `run --stats`.
void note_miss(JournalWriter& stats, const LaunchCall& call, const KernelRecord& kernel);

}  // namespace lwstune
