#pragma once

#include <optional>
#include <vector>

#include "core/files.hpp"
#include "core/workload.hpp"
#include "tuner/worker/protocol.hpp"

namespace lwstune {

// One configuration to tune, or one program to compile.
struct Task {
  std::vector<WorkloadRef> workloads;  // One for each set of scalars.
  Launch launch;                       // The first of them.
  Result result;                       // As the host saw it; nothing yet for a workload file.
  fs::path capture;                    // Its folder in the spool; empty for a workload file.

  bool is_build() const { return launch.kernel.empty(); }
  std::optional<Origin> origin() const {
    return launch.captured ? std::optional(launch.captured->origin) : std::nullopt;
  }
};

}  // namespace lwstune
