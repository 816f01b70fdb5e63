#pragma once

#include <optional>
#include <vector>

#include "common/files.hpp"

#include "common/opencl/origin.hpp"
#include "common/workload.hpp"
#include "tuner/worker/protocol.hpp"

namespace lwstune {

// One configuration to tune, or one program to compile.
struct Task {
  std::vector<WorkloadRef> workloads;  // One for each set of scalars.
  Launch launch;                       // The first of them.
  Result result;                       // As the host saw it; nothing yet for a workload file.
  fs::path capture;                    // Its folder in the spool; empty for a workload file.

  Reason pending_reason =
      Reason::none;   // Why this pass left the task pending; `result` may be an older one.
  Size rule_divisor;  // See `Request`. A rule borrows the workloads of other tasks.
  bool invites_copy = false;

  bool is_build() const { return launch.kernel.empty(); }
  bool is_rule() const { return !rule_divisor.is_null(); }
  // Whether tuning is unfinished, so that the capture must be kept for another attempt.
  bool needs_capture() const {
    return pending_reason == Reason::out_of_time || is_temporary(pending_reason) ||
           result.reason == Reason::not_tuned_yet ||
           (result.outcome == Outcome::tuned && result.is_unfinished());
  }

  // Heavier tasks go first, and launches before builds.
  using Weight = std::tuple<bool, Duration, uint64_t>;

  // A launch weighs its total time in the host. Ties, as between untimed launches, go by its bytes
  // of memory plus its work-items.
  Weight weight() const {
    uint64_t bytes = launch.global.items();
    for (const Memory& memory : launch.memory) bytes += memory.size.count;
    return {!is_build(), result.usage.time, bytes};
  }

  // The environment to start the worker in. A kept capture may come from another machine, so only
  // its compiler variables and stack size are used; the other driver variables are this process's.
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
