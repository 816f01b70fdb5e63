#pragma once

#include <functional>
#include <memory>
#include <optional>
#include "interceptor/hooks/records.hpp"

namespace lwstune {

struct LaunchObservation {
  std::optional<size_t> slot;     // Where the journal counts the launch, if it is listed.
  Capturer::Started capture;      // Its copies are already in the queue.
  std::function<void()> retract;  // Call if the enqueue fails, so that the next is captured.
};

// Adds a launch's configuration to the journal if it is new, and starts a capture if one is due.
LaunchObservation observe_launch(const LaunchCall& call, const KernelRecord& kernel,
                                 const QueueRecord& queue);

}  // namespace lwstune
