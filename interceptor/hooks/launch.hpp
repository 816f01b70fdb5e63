#pragma once

#include "interceptor/hooks/records.hpp"

namespace lwstune {

// The stored or predicted plan for a launch; null if there is none.
const Plan* find_plan(const LaunchCall& call, const KernelRecord& kernel, const QueueRecord& queue);

// Adds a launch that the driver has accepted to the counts of `run --stats`.
void count_for_stats(const LaunchCall& call, const KernelRecord* kernel, const Plan* plan,
                     const Sent& sent);

// Whether `run --capture` has nothing more to learn of a launch with this plan.
bool needs_no_capture(const Plan* plan);

}  // namespace lwstune
