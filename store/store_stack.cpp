#include "store/store_stack.hpp"

#include <map>

namespace lwstune {
namespace {

// One value a key; an upper store's stays unless `yields` says otherwise.
template <class Value, class Key>
std::vector<Value> gather(const std::vector<Store>& stores,
                          std::vector<Value> (Store::*read)() const, const Key& key_of,
                          bool (*yields)(const Value&) = nullptr) {
  std::vector<Value> values;
  std::map<std::string, size_t> places;
  for (const Store& store : stores) {
    for (Value& value : (store.*read)()) {
      const auto [place, is_new] = places.emplace(key_of(value), values.size());
      if (is_new) {
        values.push_back(std::move(value));
      } else if (yields != nullptr && yields(values[place->second])) {
        values[place->second] = std::move(value);
      }
    }
  }
  return values;
}

bool is_pending(const Result& result) {
  return result.outcome == Outcome::pending;
}

}  // namespace

std::vector<fs::path> StoreStack::paths(const Settings& settings) {
  std::vector<fs::path> found;
  for (const std::string& path : {settings.store, settings.shipped_store}) {
    std::error_code unreadable;
    if (!path.empty() && (fs::exists(path, unreadable) || unreadable)) found.emplace_back(path);
  }
  return found;
}

StoreStack StoreStack::read(const Settings& settings) {
  std::vector<Store> stores;
  for (const fs::path& path : paths(settings)) stores.push_back(Store::read(path));
  return StoreStack(std::move(stores));
}

std::vector<DeviceFacts> StoreStack::devices() const {
  return gather(stores_, &Store::devices, [](const DeviceFacts& facts) { return facts.id.text; });
}

std::vector<Result> StoreStack::results() const {
  const auto key = [](const Result& result) { return result.device.text + result.config_id.text; };
  return gather(stores_, &Store::results, key, is_pending);
}

std::vector<BinaryEntry> StoreStack::binaries() const {
  return gather(stores_, &Store::binaries,
                [](const BinaryEntry& entry) { return entry.device.text + entry.program.text; });
}

std::optional<Result> StoreStack::result(const DeviceId& device, const ConfigId& config) const {
  std::optional<Result> found;
  for (const Store& store : stores_) {
    if (found && !is_pending(*found)) break;
    if (std::optional<Result> lower = store.result(device, config)) found = std::move(lower);
  }
  return found;
}

std::optional<Landscape> StoreStack::landscape(const DeviceId& device,
                                               const ConfigId& config) const {
  return first([&](const Store& store) { return store.landscape(device, config); });
}

}  // namespace lwstune
