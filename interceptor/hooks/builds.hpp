#pragma once

#include "interceptor/hooks/records.hpp"

namespace lwstune {

// The build of a program that the host has just linked from sources that it compiled.
std::shared_ptr<const Build> linked_build(cl_program program, ProgramSpec spec);

// Adds the time of its scope to the host's time in builds.
class BuildTimer {
 public:
  BuildTimer() = default;
  BuildTimer(const BuildTimer&) = delete;
  BuildTimer& operator=(const BuildTimer&) = delete;
  ~BuildTimer() {
    if (journal() != nullptr) journal()->count(Counter::build_ns, Clock::now() - start_);
  }

 private:
  Clock::time_point start_ = Clock::now();
};

}  // namespace lwstune
