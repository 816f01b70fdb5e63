#pragma once

#include "interceptor/apply/plans.hpp"
#include "store/database/layered_store.hpp"

namespace lwstune {

// The plans of one program's kernels, as the stores have them.
class ProgramPlans {
 public:
  struct Scope {
    ProgramId program;
    std::string terms;              // Empty for intercepted launches.
    std::string kernel;             // Empty for every kernel.
    std::vector<DeviceId> devices;  // The devices for which kernel analyses are read too.
  };

  explicit ProgramPlans(Scope scope) : scope_(std::move(scope)) {}

  // Returns a kernel's plans, empty at first. The reference is valid as long as this object.
  Plans& of(std::string_view kernel);
  // Adds every result that this process can use, and replaces those that have changed.
  void read(const LayeredStore& stores, const Settings& settings);

 private:
  Scope scope_;
  std::map<std::string, Plans, std::less<>> kernels_;  // Under `state_mutex`.
};

}  // namespace lwstune
