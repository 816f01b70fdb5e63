#include "tuner/library/tuner_state.hpp"

#include "common/opencl/device_info.hpp"
#include "common/opencl/extensions.hpp"
#include "common/opencl/library_file.hpp"
#include "common/opencl/properties.hpp"
#include "interceptor/apply/queue_gate.hpp"

namespace lwstune {
namespace {

std::recursive_timed_mutex* interceptor_store_mutex = nullptr;

Settings settings_of(const Options& options) {
  Settings settings = Settings::from_environment();
  settings.store = options.store.value_or(settings.store);
  settings.shipped_store = options.shipped_store.value_or(settings.shipped_store);
  settings.level = options.level;
  settings.budget = std::min<Duration>(options.budget, std::chrono::years(1));
  settings.trust = options.trust;
  settings.trusted_kernels.clear();
  settings.retune = false;
  settings.no_split = !options.split;
  settings.nearest = options.nearest;
  if (settings.store.empty() && options.use_service) fail("the service needs a store on disk");
  if (!settings.store.empty()) settings.store = fs::absolute(settings.store);
  return settings;
}

Device device_of(cl_context context, cl_device_id handle, cl_command_queue queue) {
  open_opencl();
  if (context == nullptr || handle == nullptr)
    fail<UsageError>("a tuner needs a context and a device");
  return {handle, describe(handle), queue != nullptr ? properties_of(queue) : Properties{}};
}

}  // namespace

void open_opencl() {
  static std::once_flag once;
  std::call_once(once, [] {
    const std::vector<std::string> loaded = loaded_opencl_libraries();
    open_loader(loaded.empty() ? "" : loaded.front());
    interceptor_store_mutex =
        static_cast<std::recursive_timed_mutex*>(ask_interceptor(store_mutex_query));
    bypass_interceptor();
  });
}

TunerState::TunerState(cl_context own_context, cl_device_id handle, Options chosen,
                       cl_command_queue queue)
    : options(std::move(chosen)),
      settings(settings_of(options)),
      device(device_of(own_context, handle, queue)),
      info(inspect(device)),
      has_batch_modifier((scheduling_controls(handle) & arm::has_batch_modifier) != 0),
      context(share(own_context)),
      stores_(open_stores()) {
  if (options.split) QueueGate::enable();
}

std::unique_lock<std::recursive_timed_mutex> TunerState::lock_out_interceptor() {
  return interceptor_store_mutex != nullptr ? std::unique_lock(*interceptor_store_mutex)
                                            : std::unique_lock<std::recursive_timed_mutex>();
}

LayeredStore TunerState::open_stores() const {
  const auto turn = lock_out_interceptor();
  std::vector<Store> stores;
  const auto add = [&](const auto& open) {
    try {
      stores.push_back(open());
    } catch (const Error& error) {
      log(Severity::warning, error.what());
    }
  };
  const auto with_device = [&](Store store) {
    store.put(device.facts);
    return store;
  };
  if (!settings.store.empty()) add([&] { return with_device(Store::open(settings.store)); });
  if (stores.empty()) {
    stores.push_back(with_device(Store::read(Database::in_memory())));
    // The store could not be opened for writing, but it may still be readable.
    if (!settings.store.empty()) add([&] { return Store::read(settings.store, {}); });
  }
  if (!settings.shipped_store.empty()) add([&] { return Store::read(settings.shipped_store); });
  return LayeredStore(std::move(stores));
}

void TunerState::log(Severity severity, std::string_view message) const noexcept {
  if (options.log) options.log(severity, message);
}

void TunerState::count(size_t Activity::*what) {
  const std::lock_guard lock(mutex_);
  ++(activity_.*what);
}

Activity TunerState::activity() {
  const std::lock_guard lock(mutex_);
  return activity_;
}

Settings TunerState::settings_for(const Terms& terms) const {
  Settings own = settings;
  own.specialize = specializes && options.binaries;
  own.no_binaries = !options.binaries;
  own.level = terms.level.value_or(own.level);
  own.budget = std::min(terms.budget.value_or(own.budget), own.budget);
  return own;
}

Terms TunerState::feasible(Terms terms) const {
  if (terms.fit == Fit::non_uniform && !info.has_non_uniform_groups) terms.fit = Fit::exact;
  return terms;
}

}  // namespace lwstune
