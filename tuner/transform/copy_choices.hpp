#pragma once

#include <vector>

#include "common/device.hpp"
#include "common/result.hpp"

namespace lwstune {

// The rewrites that are safe for a configuration and might help it.
struct PossibleRewrites {
  Specialization all;  // With every pointer, constant and id rewrite that is allowed, and one item.
  bool may_unroll = false;
  bool may_merge_items = true;
  Size global;
};

// The copies that are worth a compile, simplest first.
std::vector<Specialization> first_copies(const PossibleRewrites& possible,
                                         const DeviceFacts& device, Level level);
// Those that go further in the direction of one that did well.
std::vector<Specialization> further_copies(const PossibleRewrites& possible,
                                           const Specialization& leader);

}  // namespace lwstune
