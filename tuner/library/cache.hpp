#pragma once

#include <lwstune/lwstune.hpp>
#include <mutex>

#include "core/settings.hpp"
#include "runtime/devices.hpp"
#include "store/store_stack.hpp"

namespace lwstune {

// Loads OpenCL once, beneath any interceptor in this process.
void open_opencl();

// What all parts of a tuner share: its device, its options, and its stores behind one lock.
class Cache {
 public:
  Cache(cl_context context, cl_device_id handle, Options chosen);

  void log(Severity severity, std::string_view message) const noexcept;

  // The first store is the writable one.
  template <class Use>
  auto use(const Use& work) {
    const std::lock_guard lock(mutex_);
    return work(stores_);
  }

  // For what a launch can do without: trouble with a store becomes a warning.
  template <class Use>
  void attempt(const Use& work) {
    try {
      use(work);
    } catch (const Error& error) {
      log(Severity::warning, error.what());
    }
  }

  void count(size_t Activity::*what);
  Activity activity();
  // With a launch's own level.
  Settings settings_for(const Terms& terms) const;
  // `exact` for what the device cannot do.
  Terms feasible(Terms terms) const;

  const Options options;
  const Settings settings;
  const Device device;
  const DeviceInfo info;
  const Handle<cl_context> context;

 private:
  StoreStack open_stores() const;

  std::mutex mutex_;
  StoreStack stores_;
  Activity activity_;
};

}  // namespace lwstune
