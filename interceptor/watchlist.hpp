#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "interceptor/capture.hpp"

namespace lwstune {

struct Sighting {
  std::optional<size_t> slot;        // Where the journal counts the launch, if it is listed.
  std::unique_ptr<Capture> capture;  // Its copies are already in the queue.
  std::function<void()> retract;     // For a launch that fails, so that the next one is examined.
};

// Lists a launch's configuration if it is new, and starts a capture if one is due.
Sighting sight(const LaunchCall& call, const KernelRecord& kernel, const QueueRecord& queue);

}  // namespace lwstune
