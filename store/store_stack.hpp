#pragma once

#include <vector>

#include "core/settings.hpp"
#include "store/store.hpp"

namespace lwstune {

// The user's store over the shipped one, for reading. The user's has the last word on whatever it
// does not hold as pending.
class StoreStack {
 public:
  // Top first.
  explicit StoreStack(std::vector<Store> stores) : stores_(std::move(stores)) {}
  static StoreStack read(const Settings& settings);
  // The files that exist, top first.
  static std::vector<fs::path> paths(const Settings& settings);

  const std::vector<Store>& stores() const { return stores_; }
  const Store& top() const { return stores_.front(); }
  // The first answer, top first, that `read` gets from a store.
  template <class Read>
  auto first(const Read& read) const {
    decltype(read(stores_.front())) found;
    for (auto store = stores_.begin(); !found && store != stores_.end(); ++store)
      found = read(*store);
    return found;
  }

  std::vector<DeviceFacts> devices() const;
  std::vector<Result> results() const;
  std::optional<Result> result(const DeviceId& device, const ConfigId& config) const;
  std::optional<Landscape> landscape(const DeviceId& device, const ConfigId& config) const;
  std::vector<BinaryEntry> binaries() const;

 private:
  std::vector<Store> stores_;
};

}  // namespace lwstune
