#pragma once

#include "common/opencl/kernel_ids.hpp"
#include "interceptor/apply/plans.hpp"
#include "store/database/layered_store.hpp"

namespace lwstune {

// The plans of one program's kernels, as the stores have them.
class ProgramPlans {
 public:
  struct Scope {
    KernelIds ids;
    std::string terms;              // Empty for intercepted launches.
    std::string kernel;             // Empty for every kernel.
    std::vector<DeviceId> devices;  // The devices for which kernel analyses are read too.
    std::string options;  // The program's build options, with which its copies are loaded.
  };

  explicit ProgramPlans(Scope scope) : scope_(std::move(scope)) {}

  // Returns a kernel's plans, empty at first. The reference is valid as long as this object.
  Plans& of(std::string_view kernel);
  // Adds every result that this process can use, and replaces those that have changed.
  void read(const LayeredStore& stores, const Settings& settings);

  // Those of a configuration's results with guards that this process can use.
  std::vector<GuardedDecision> read_guarded(const Store& store, const DeviceId& device,
                                            const ConfigId& config, const Settings& settings);
  // The longest that any of its copies took to compile.
  Duration copy_build_time() const;

 private:
  GuardedDecision decision_of(const Result& result, const Store& store);

  Scope scope_;
  std::map<std::pair<DeviceId, ProgramId>, std::shared_ptr<CopyProgram>>
      copies_;                                         // Under `state_mutex`.
  std::map<std::string, Plans, std::less<>> kernels_;  // Under `state_mutex`.
};

}  // namespace lwstune
