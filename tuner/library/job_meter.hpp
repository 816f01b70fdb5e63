#pragma once

#include "tuner/library/tuner_state.hpp"
#include "tuner/worker/request.hpp"

namespace lwstune {

// Searches for a job's best local work size by running its callbacks on a separate profiling queue.
// Their exceptions pass through.
Tuning search_job(const TunerState& state, const Job& job, const Terms& terms,
                  const Request& request);

}  // namespace lwstune
