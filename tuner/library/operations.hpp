#pragma once

#include <lwstune/operation.hpp>

#include "tuner/library/capture_schedule.hpp"
#include "tuner/library/plan_resolver.hpp"

namespace lwstune {

struct Operation::State {
  struct Step {
    std::string alternative;
    Kernel kernel;
    const Kernel::State* state;  // That of `kernel`.
    Range range;

    LaunchCall call(cl_command_queue queue) const {
      return {queue,
              state->handle.get(),
              range.global.dims(),
              range.offset.data(),
              range.global.data(),
              range.local.data()};
    }
  };

  std::string name;
  std::optional<Space::Tolerance> tolerance;
  std::vector<Step> steps{};
  std::vector<cl_mem> outputs{};
  std::optional<std::string> chosen{};
  CaptureSchedule schedule{};
};

// Implements `Tuner::choose`.
class Operations {
 public:
  Operations(TunerState& state, SearchRunner& searches, PlanResolver& resolver)
      : state_(state), searches_(searches), resolver_(resolver) {}

  // The stored choice, or one that is made now. While none can be, the first alternative.
  const std::string& choose(cl_command_queue queue, const std::vector<cl_event>& waits,
                            Operation::State& operation);

 private:
  std::optional<Ranking> compare(LaunchCall call, const Operation::State& operation,
                                 const std::vector<Result>& results, const std::string& key);

  TunerState& state_;
  SearchRunner& searches_;
  PlanResolver& resolver_;
};

}  // namespace lwstune
