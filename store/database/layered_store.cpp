#include "store/database/layered_store.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace lwstune {
namespace {

// Collects one value per key from all stores. The upper store's wins.
template <class Value, class Key>
std::vector<Value> gather(const LayeredStore& stores, std::vector<Value> (Store::*read)() const,
                          const Key& key_of) {
  std::vector<Value> values;
  std::set<std::string> seen;
  stores.each([&](const Store& store) {
    for (Value& value : (store.*read)()) {
      if (seen.insert(key_of(value)).second) values.push_back(std::move(value));
    }
  });
  return values;
}

bool is_pending(const Result& result) {
  return result.outcome == Outcome::pending;
}

}  // namespace

template <class Work>
bool LayeredStore::attempt(const Work& work) const {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    if (!on_error_) throw;
    on_error_(error);
    return false;
  }
}

LayeredStore LayeredStore::read(const Settings& settings, OnError on_error, Duration lock_timeout) {
  LayeredStore layers({}, std::move(on_error));
  for (const std::string& path : {settings.store, settings.shipped_store}) {
    std::error_code unreadable;
    if (path.empty() || (!fs::exists(path, unreadable) && !unreadable)) continue;
    layers.attempt([&] { layers.stores_.push_back(Store::read(path, lock_timeout)); });
  }
  return layers;
}

LayeredStore LayeredStore::over_shipped(const Store& top, const Settings& settings) {
  return LayeredStore({top, Store::read(settings.shipped_store)});
}

bool LayeredStore::each(const std::function<void(const Store&)>& read) const {
  bool are_all_read = true;
  for (const Store& store : stores_) are_all_read = attempt([&] { read(store); }) && are_all_read;
  return are_all_read;
}

Reason LayeredStore::offer_binaries(const DeviceId& device, const std::set<ProgramId>& ids,
                                    const std::function<bool(Binary&)>& accept) const {
  Reason reason = Reason::no_binary;
  for (const Store& store : stores_) {
    for (const ProgramId& id : ids) {
      std::optional<Binary> binary;
      const bool is_read = attempt([&] { binary = store.binary(device, id); });
      if (binary && accept(*binary)) return Reason::none;
      if (binary || !is_read) reason = Reason::binary_rejected;
    }
  }
  return reason;
}

std::vector<DeviceFacts> LayeredStore::devices() const {
  return gather(*this, &Store::devices, [](const DeviceFacts& facts) { return facts.id.text; });
}

std::vector<Result> LayeredStore::results() const {
  // A configuration's results all come from one store.
  std::vector<std::vector<Result>> families;
  std::map<std::pair<DeviceId, ConfigId>, std::pair<size_t, const Store*>> places;
  each([&](const Store& store) {
    for (Result& result : store.results()) {
      const auto [place, is_new] =
          places.try_emplace({result.device, result.config_id}, families.size(), &store);
      auto& [index, owner] = place->second;
      std::vector<Result>& family = is_new ? families.emplace_back() : families[index];
      if (owner != &store && is_pending(family.front())) {
        family.clear();
        owner = &store;
      }
      if (owner == &store) family.push_back(std::move(result));
    }
  });
  std::vector<Result> all;
  for (std::vector<Result>& family : families) std::ranges::move(family, std::back_inserter(all));
  std::erase_if(all, [](const Result& result) { return result.is_superseded(); });
  return all;
}

std::vector<Result> LayeredStore::guarded_results(const DeviceId& device,
                                                  const ConfigId& config) const {
  return first([&](const Store& store) {
           const std::optional<Result> own = store.result(device, config);
           return own && !is_pending(*own) ? std::optional(store.guarded_results(device, config))
                                           : std::nullopt;
         })
      .value_or(std::vector<Result>{});
}

std::vector<BinaryEntry> LayeredStore::binaries() const {
  return gather(*this, &Store::binaries,
                [](const BinaryEntry& entry) { return entry.device.text + entry.program.text; });
}

std::optional<Result> LayeredStore::result(const DeviceId& device, const ConfigId& config) const {
  std::optional<Result> found;
  each([&](const Store& store) {
    if (found && !is_pending(*found)) return;
    if (std::optional<Result> lower = store.result(device, config)) found = std::move(lower);
  });
  return found;
}

std::optional<Result> LayeredStore::result_for(const DeviceId& device, const Config& config) const {
  std::optional<Result> found = result(device, config.id());
  if ((!found || is_pending(*found)) && config.old_id() != config.id()) {
    if (std::optional<Result> old = result(device, config.old_id()); old && !is_pending(*old))
      found = std::move(old);
  }
  if (found) std::tie(found->config, found->config_id) = std::pair(config, config.id());
  return found;
}

std::vector<Result> LayeredStore::rules_for(const DeviceId& device, const Config& config) const {
  std::vector<Result> rules;
  each([&](const Store& store) {
    std::ranges::copy_if(store.rules_of_kernel(config.kernel), std::back_inserter(rules),
                         [&](const Result& rule) {
                           return rule.device == device && rule.config.code() == config.code();
                         });
  });
  return rules;
}

std::optional<Landscape> LayeredStore::landscape(const DeviceId& device, const ConfigId& config,
                                                 const Guards& guards) const {
  return first([&](const Store& store) { return store.landscape(device, config, guards); });
}

}  // namespace lwstune
