#pragma once

#include <optional>
#include <vector>

#include "core/files.hpp"

#include "core/workload.hpp"
#include "runtime/origin.hpp"
#include "tuner/worker/protocol.hpp"

namespace lwstune {

// One configuration to tune, or one program to compile.
struct Task {
  std::vector<WorkloadRef> workloads;  // One for each set of scalars.
  Launch launch;                       // The first of them.
  Result result;                       // As the host saw it; nothing yet for a workload file.
  fs::path capture;                    // Its folder in the spool; empty for a workload file.

  Reason setback =
      Reason::none;  // What left this pass's attempt pending, though `result` may be older.

  bool is_build() const { return launch.kernel.empty(); }
  bool needs_capture() const {
    return setback == Reason::out_of_time || is_passing(setback) ||
           result.reason == Reason::not_tuned_yet ||
           (result.outcome == Outcome::tuned && result.is_unfinished());
  }

  // Until a launch has been timed, its memory and its range are the best guide to its weight.
  std::tuple<bool, Duration, uint64_t> weight() const {
    uint64_t bytes = launch.global.items();
    for (const Memory& memory : launch.memory) bytes += memory.size.count;
    return {!is_build(), result.usage.time, bytes};
  }

  // A kept capture may have travelled, so it has a say on the compiler but not on the driver.
  std::optional<Origin> origin() const {
    if (!launch.captured) return std::nullopt;
    if (!capture.empty()) return launch.captured->origin;
    Origin origin{.variables = driver_variables(), .stack = launch.captured->origin.stack};
    std::erase_if(origin.variables,
                  [](const auto& own) { return is_compiler_variable(own.first); });
    for (const auto& [name, value] : launch.captured->origin.variables) {
      if (is_compiler_variable(name)) origin.variables[name] = value;
    }
    return origin;
  }
};

}  // namespace lwstune
