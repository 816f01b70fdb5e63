#pragma once

#include <functional>

#include "common/settings.hpp"
#include "store/database/store.hpp"

namespace lwstune {

// Reads the user's store and the read-only shipped store as one. Where both have an entry the
// user's wins, unless it is a pending result.
class LayeredStore {
 public:
  // If given, this gets the error of a store that cannot be read, and that store counts as empty.
  // Otherwise the error is thrown.
  using OnError = std::function<void(const std::exception&)>;

  // `stores` are in order of priority, the top one first.
  explicit LayeredStore(std::vector<Store> stores, OnError on_error = {})
      : stores_(std::move(stores)), on_error_(std::move(on_error)) {}
  // Opens whichever of `settings.store` and `settings.shipped_store` exist.
  static LayeredStore read(const Settings& settings, OnError on_error = {},
                           Duration lock_timeout = Store::default_lock_timeout);
  static LayeredStore over_shipped(const Store& top, const Settings& settings);

  const Store& top() const { return stores_.front(); }

  // Calls `read` with each store, top first. False if any could not be read.
  bool each(const std::function<void(const Store&)>& read) const;
  // The first answer, top first, that `read` gets from a store.
  template <class Read>
  auto first(const Read& read) const {
    decltype(read(top())) found{};
    each([&](const Store& store) {
      if (!found) found = read(store);
    });
    return found;
  }

  std::vector<DeviceFacts> devices() const;
  // Without those that are superseded.
  std::vector<Result> results() const;
  std::optional<Result> result(const DeviceId& device, const ConfigId& config) const;
  // Also finds one that a store of format 1 has under another id. It comes back with `config` as
  // its own, although it may have been tuned in another program.
  std::optional<Result> result_for(const DeviceId& device, const Config& config) const;
  std::vector<Result> rules_for(const DeviceId& device, const Config& config) const;
  // Those that go with `result`.
  std::vector<Result> guarded_results(const DeviceId& device, const ConfigId& config) const;
  std::optional<Landscape> landscape(const DeviceId& device, const ConfigId& config,
                                     const Guards& guards = {}) const;
  std::vector<BinaryEntry> binaries() const;
  // Offers each store's binary until `accept` takes one. If it takes none, returns why.
  Reason offer_binaries(const DeviceId& device, const std::set<ProgramId>& ids,
                        const std::function<bool(Binary&)>& accept) const;

 private:
  template <class Work>
  bool attempt(const Work& work) const;

  std::vector<Store> stores_;
  OnError on_error_;
};

}  // namespace lwstune
