#pragma once

#include <array>
#include <cstdint>

#include "common/reason.hpp"

namespace lwstune {

enum class Counter : uint8_t {
  hit,          // Launched with a stored local work size.
  predicted,    // Launched with a local work size derived from other global work sizes.
  miss,         // The store does not know the launch.
  refused,      // The driver refused the stored size.
  unlisted,     // Launches past the limit on how many configurations a pass lists.
  served,       // Built from a stored binary.
  launched,     // Accepted by the driver, whether it was listed or not.
  task,         // A clEnqueueTask or a native kernel, which has no range.
  recording,    // Launches that ran from a command buffer or a recording.
  specialized,  // Of the hits, those that ran a copy.
  build_ns,     // The host's wall time in builds,
  transfer_ns,  // the time of its reads, writes, copies and maps,
  capture_ns,   // and the wall time that capturing has cost it.
  count_
};

// What the interceptor did, for `run --stats`.
struct Counts {
  std::array<uint64_t, static_cast<size_t>(Counter::count_)> totals{};
  std::array<uint64_t, reason_count> launches{};  // Launches left unchanged, by reason.
  std::array<uint64_t, reason_count> builds{};    // Builds from source, by reason.

  uint64_t operator[](Counter counter) const { return totals[static_cast<size_t>(counter)]; }
};

}  // namespace lwstune
