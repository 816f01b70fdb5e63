#pragma once

#include <mutex>

#include "store/database/layered_store.hpp"

namespace lwstune {

// What must be held for as long as a host has the stores open.
class StoreAccess {
 public:
  // From now on the stores are opened only under this mutex; see `store_mutex_query`.
  static std::recursive_timed_mutex& share_with_library();

 protected:
  StoreAccess();
  LayeredStore open() const;

 private:
  StandardStreamsGuard streams_;  // SQLite would put /dev/null in a closed stream's place for good.
  std::unique_lock<std::recursive_timed_mutex> lock_;
};

// The stores, opened for one build and closed again. One that cannot be read costs a warning and
// counts as empty.
class HostStores : public StoreAccess, public LayeredStore {
 public:
  HostStores() : LayeredStore(open()) {}
};

// What the binary with this digest was built from, if a host was seen to read it back.
std::optional<Source> source_of(const LayeredStore& stores, const std::string& digest);

// For a store in a read-only folder: keeps the alias beside the user's default store, if it can.
void add_users_alias(const Alias& alias);

}  // namespace lwstune
