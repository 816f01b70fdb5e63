#pragma once

#include "tuner/worker/scalar_groups.hpp"

namespace lwstune {

// Searches specialized copies for a group of launches. `plain` is what a local work size alone did
// for them. Returns the copy that beats it, or else adds the samples to its landscape. Throws
// SkipLaunch if a later pass should try again.
std::optional<Tuning> tune_copies(TuningJob& job, const ScalarGroup& group, Tuning& plain);

// A guess, with no compile, whether `tune_copies` would gain.
bool invites_copy(TuningJob& job);

}  // namespace lwstune
