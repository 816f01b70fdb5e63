#pragma once

#include "tuner/library/cache.hpp"
#include "tuner/request.hpp"

namespace lwstune {

// Searches through a job's callbacks, on a profiling queue of its own. What they throw passes
// through.
Tuning search_job(const Cache& cache, const Job& job, const Terms& terms, const Request& request);

}  // namespace lwstune
