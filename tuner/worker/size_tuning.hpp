#pragma once

#include "tuner/worker/tuning_job.hpp"

namespace lwstune {

// Searches the local work sizes, or the variants, of launches that are one configuration, and puts
// the winner or the reason that there is none in `tuning`. The first launch that changes memory is
// searched.
void tune_size(TuningJob& job, std::vector<Launch> launches, Tuning& tuning);

}  // namespace lwstune
