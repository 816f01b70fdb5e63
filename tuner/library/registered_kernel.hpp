#pragma once

#include <lwstune/kernel.hpp>
#include <mutex>

#include "common/opencl/live_argument.hpp"
#include "interceptor/apply/guarded_launcher.hpp"
#include "interceptor/apply/program_plans.hpp"
#include "tuner/library/capture_schedule.hpp"

namespace lwstune {

class TunerState;
struct RegisteredKernel;

struct Kernel::State {
  std::shared_ptr<RegisteredKernel> entry;  // Null while it lies in the pool.
  Handle<cl_kernel> handle;
  std::vector<LiveArgument> arguments;
  std::vector<bool> is_set;
  size_t unset = 0;
  KernelArguments recorded;  // The same as `arguments`, for guards.
  mutable GuardedLauncher launcher;

  void set(uint32_t index, LiveArgument argument);
};

// A configuration that has been launched and has no final plan yet.
struct Unsettled {
  CaptureSchedule schedule;
  bool is_handed_over = false;  // The service has its capture.
};

// The built variant of a kernel with parameters that is used for one problem size.
struct BuiltVariant {
  Candidate candidate;
  std::shared_ptr<RegisteredKernel> entry;
};

// A kernel registered by `Tuner::add`, with its plans and its pool of cl_kernel objects.
struct RegisteredKernel {
  const TunerState* owner = nullptr;
  Terms terms;
  Launch launch;  // What all its launches share, including `KernelSpec::local_memory` arguments.
  CodeIds ids;
  std::string unused_preamble;
  Handle<cl_program> program;  // With parameters, the reference variant's.

  std::unique_ptr<ProgramPlans> program_plans;
  Plans* plans = nullptr;  // Points into `program_plans`. Read without the lock.

  std::mutex mutex;  // Guards the members below.
  std::vector<std::unique_ptr<Kernel::State>> pool;
  std::map<Shape, Unsettled> unsettled;
  std::map<Size, std::shared_ptr<const BuiltVariant>> variants;  // By problem size.
  uint32_t variants_revision = 0;                                // `plans->revision()` when cached.

  // Whether `KernelSpec::local_memory` supplies this argument, so that the caller does not.
  bool is_given(size_t index) const {
    return index < launch.arguments.size() &&
           std::holds_alternative<LocalArgument>(launch.arguments[index]);
  }
  Config config(const Shape& shape) const {
    Config found = launch.config(ids);
    found.shape = shape;
    return found;
  }
};

// Takes a kernel object from the pool, or creates one. Only its `is_given` arguments are set.
std::unique_ptr<Kernel::State> borrow(const std::shared_ptr<RegisteredKernel>& entry);

// Throws unless the local work size and the offset have as many axes as the global work size.
void check_axes(const Range& range);

// Another kernel object with the same arguments. Throws unless they and the range make a launch.
std::unique_ptr<Kernel::State> copy_for_later(const Kernel::State& given, const Range& range);

}  // namespace lwstune
