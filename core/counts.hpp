#pragma once

#include <array>
#include <cstdint>

#include "core/reason.hpp"

namespace lwstune {

enum class Counter : uint8_t {
  hit,        // Launched with a stored size.
  predicted,  // Launched with a size derived from other shapes.
  miss,       // The store does not know the launch.
  refused,    // The driver refused the stored size.
  unlisted,   // Past the limit on how many configurations a pass lists.
  served,     // Built from a stored binary.
  count_
};

// What the interceptor did, for `run --stats`.
struct Counts {
  std::array<uint64_t, static_cast<size_t>(Counter::count_)> totals{};
  std::array<uint64_t, reason_count> launches{};  // Known, and left alone for this reason.
  std::array<uint64_t, reason_count> builds{};    // Built from source for this reason.

  uint64_t operator[](Counter counter) const { return totals[static_cast<size_t>(counter)]; }
};

}  // namespace lwstune
