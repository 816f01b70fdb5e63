#pragma once

#include <atomic>
#include <unordered_map>

#include "common/opencl/launch_call.hpp"
#include "common/opencl/memory_extent.hpp"
#include "interceptor/apply/kernel_arguments.hpp"
#include "interceptor/apply/plans.hpp"

namespace lwstune {

// What the owner of a kernel knows of the objects among its arguments.
struct ObjectLookup {
  bool (*is_live)(const ArgumentRecord&);
  MemoryExtent (*extent)(const ArgumentRecord&);
  bool (*may_load)();  // Whether this thread may build a program now.
};

// Launches one kernel object by the first of a plan's decisions whose guards hold, and keeps a
// kernel object of its own for each copy.
class GuardedLauncher {
 public:
  GuardedLauncher() = default;
  // A cloned kernel starts without copies.
  GuardedLauncher(const GuardedLauncher& /*other*/) {}
  GuardedLauncher(GuardedLauncher&& other) noexcept : uses_(std::move(other.uses_)) {}
  GuardedLauncher& operator=(GuardedLauncher&& other) noexcept {
    uses_.swap(other.uses_);
    return *this;
  }

  // Falls back on `apply_plan`. `was_refused` is set for the first trouble with a decision.
  Sent send(const LaunchCall& call, const Plan& plan, const KernelArguments& arguments,
            const ObjectLookup& objects, Cover baseline = Cover::exact) noexcept;

 private:
  struct Use {
    std::atomic<bool> is_refused;
    Handle<cl_kernel> kernel;
    uint64_t set_version = 0;      // Of the arguments that `kernel` has.
    uint64_t checked_version = 0;  // The `object_version` that `is_unaliased` is about.
    bool is_unaliased = false;
  };

  Sent send_first(const LaunchCall& call, const Plan& plan, const KernelArguments& arguments,
                  const ObjectLookup& objects, Cover baseline, Use*& troubled);
  static bool prepare(Use& use, const GuardedDecision& decision, cl_command_queue queue,
                      const KernelArguments& arguments, const ObjectLookup& objects);

  // Several threads may enqueue one kernel object at once. All but one then run the original.
  std::atomic<bool> is_busy_ = false;
  std::unordered_map<const GuardedDecision*, Use> uses_;
};

}  // namespace lwstune
