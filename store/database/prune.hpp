#pragma once

#include <optional>
#include <vector>

#include "store/database/filter.hpp"
#include "store/database/store.hpp"

namespace lwstune {

struct PruneRules {
  std::vector<DeviceId> devices;  // Remove all that is stored for these devices.
  // If a date or a kernel is given, remove what `filter` picks and is older than the date.
  std::optional<Date> before;
  Filter filter{{}, ""};
  // Shrink to this size by removing binaries, then landscapes, then results, each oldest first.
  // Binaries are the cheapest to make again for the space that they take.
  std::optional<Bytes> size;
  bool dry_run = false;
};

struct PruneReport {
  size_t results = 0;
  size_t landscapes = 0;
  size_t binaries = 0;
  Bytes before;
  Bytes after;
};

PruneReport prune(const Store& store, const PruneRules& rules);

inline void prune_to(const Store& store, Bytes limit) {
  if (store.size() > limit) prune(store, {.size = limit});
}

// Stored devices that are still present by name, but now have a different driver.
std::vector<DeviceId> stale_devices(const std::vector<DeviceFacts>& stored,
                                    const std::vector<DeviceFacts>& present);

}  // namespace lwstune
