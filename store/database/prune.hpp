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
  bool superseded = false;  // Remove the results and binaries of code that has been replaced.
};

struct PruneReport {
  size_t results = 0;
  size_t landscapes = 0;
  size_t binaries = 0;
  size_t acl_rows = 0;
  Bytes before;
  Bytes after;
  bool is_over_size = false;  // The rest cannot be pruned, so nothing was removed for the size.
};

PruneReport prune(const Store& store, const PruneRules& rules);

// Inside a transaction: removes what `PruneRules::size` says until the store fits. If it cannot be
// made to fit, removes nothing and returns false.
bool shrink(const Store& store, Bytes limit, bool may_remove_results);

// Inside an import's transaction: prunes binaries and landscapes if it has grown the store past the
// limit, and returns whether it did. Throws if results would have to go too.
bool make_room_for_import(const Store& store, Bytes size_before, Bytes limit);

// For a store that prunes itself.
void prune_to(const Store& store, Bytes limit);

// Stored devices that are still present by name, but now have a different driver.
std::vector<DeviceId> stale_devices(const std::vector<DeviceFacts>& stored,
                                    const std::vector<DeviceFacts>& present);

}  // namespace lwstune
