#pragma once

#include <lwstune/lwstune.hpp>
#include <mutex>

#include "common/opencl/devices.hpp"
#include "common/settings.hpp"
#include "interceptor/apply/plans.hpp"
#include "store/database/layered_store.hpp"

namespace lwstune {

// Loads OpenCL once, bypassing lwstune's interceptor if this process has one.
void open_opencl();

// What all parts of a tuner share: its device, its options, and its stores behind one lock.
class TunerState {
 public:
  TunerState(cl_context context, cl_device_id handle, Options chosen, cl_command_queue queue);

  void log(Severity severity, std::string_view message) const noexcept;

  // Runs `work` on the stores under the lock. The top store is the writable one.
  template <class Use>
  auto use(const Use& work) {
    const std::lock_guard lock(mutex_);
    const auto turn = lock_out_interceptor();
    return work(stores_);
  }

  // Like `use`, but an error becomes a warning. For work that a launch can do without.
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
  // The tuner's settings, with the level and budget of `terms` applied.
  Settings settings_for(const Terms& terms) const;
  // Falls back to Fit::exact if the device lacks non-uniform work-groups.
  Terms feasible(Terms terms) const;

  const Options options;
  const Settings settings;
  const Device device;
  const DeviceInfo info;
  const bool has_batch_modifier;
  const Handle<cl_context> context;
  const uint64_t tag = device_tag(device.facts.id.text);
  std::atomic<bool> specializes = false;

 private:
  static std::unique_lock<std::recursive_timed_mutex> lock_out_interceptor();
  LayeredStore open_stores() const;

  std::mutex mutex_;
  LayeredStore stores_;
  Activity activity_;
};

}  // namespace lwstune
