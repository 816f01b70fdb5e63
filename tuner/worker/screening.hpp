#pragma once

#include <deque>

#include "tuner/worker/tuning_job.hpp"

namespace lwstune {

// An alternative after a first look.
struct Screened {
  Ranking::Entry entry;
  std::vector<size_t> jobs{};
  std::vector<Size> leaders{};  // For each job, the local work size that looked fastest.
};

// Runs each alternative of an operation, compares its output with the first one's, and finds
// roughly how fast it can be. `jobs` has one for each launch. Those of an alternative's later
// launches get the memory that the earlier ones leave. Returns the fastest first, and throws
// SkipLaunch if the first alternative fails or shows nothing.
std::vector<Screened> screen(std::deque<TuningJob>& jobs);

}  // namespace lwstune
