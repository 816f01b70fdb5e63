#pragma once

#include <span>

#include "tuner/worker/tuning_job.hpp"

namespace lwstune {

using Scalars = std::map<uint32_t, std::string>;

// The integer scalars that have one value in all of the launches.
Scalars common_integers(TuningJob& job, std::span<const Launch> launches);

// Launches of a configuration whose integer scalars are the same, and recur in the program.
struct ScalarGroup {
  Scalars scalars;  // Only those that tell the groups apart.
  std::vector<Launch> launches;
  Usage usage;
  double share = 1;
};

// One group of all the job's launches, unless each of them is in a group of that kind.
std::vector<ScalarGroup> scalar_groups(TuningJob& job);

}  // namespace lwstune
