#pragma once

#include <optional>
#include <vector>

#include "store/filter.hpp"
#include "store/store.hpp"

namespace lwstune {

struct PruneRules {
  std::vector<DeviceId> devices;  // Everything of these goes.
  // With a date or a kernel: the results and binaries that are both earlier and picked go.
  std::optional<Date> before;
  Filter filter{{}, ""};
  // Binaries go first, then landscapes, then results, each oldest first: the order in which they
  // are cheap to make again for the room that they take.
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

inline void hold_to(const Store& store, Bytes limit) {
  if (store.size() > limit) prune(store, {.size = limit});
}

// The stored devices that have the name of a present one but not its driver.
std::vector<DeviceId> stale_devices(const std::vector<DeviceFacts>& stored,
                                    const std::vector<DeviceFacts>& present);

}  // namespace lwstune
