// What the interceptor records about the host's OpenCL objects, in tables keyed by handle.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <vector>

#include "common/opencl/extensions.hpp"
#include "common/opencl/handle_table.hpp"
#include "common/program.hpp"
#include "common/result.hpp"
#include "interceptor/apply/guarded_launcher.hpp"
#include "interceptor/apply/program_plans.hpp"
#include "interceptor/hooks/session.hpp"

namespace lwstune {

// A program built from a stored binary and used in place of the host's, which stays unbuilt.
struct CachedProgram {
  Handle<cl_program> program;
  Handle<cl_program> host_program;  // Retained here, since kernels only retain `program`.
  std::map<std::string, Answer> answers;
  std::shared_ptr<void> context_hold;  // See `count_hidden_program`.
};

// The result of one clBuildProgram. It never changes once kernels refer to it.
struct Build {
  KernelIds ids;
  std::shared_ptr<const ProgramSpec> spec;  // For a binary, its source if that is known.
  Reason skip_reason = Reason::none;        // Why none of its kernels can be tuned.
  std::shared_ptr<ProgramPlans> plans;      // Null if there is a `skip_reason`.
  std::unique_ptr<CachedProgram> cached;
  std::string binary_place;  // In a pass, where a binary of unknown source was found on disk.

  const ProgramId& id() const { return ids.program(); }
};

// Lives while the host holds the program or one of its kernels.
struct ProgramRecord {
  ProgramSpec spec;  // Without options.
  Reason skip_reason = Reason::none;
  std::shared_ptr<const Build> build;  // Under `state_mutex`, as is `kernels`.
  size_t kernels = 0;
  std::shared_ptr<const Source> compiled;  // After clCompileProgram; under `state_mutex` too.
};

struct KernelRecord {
  Plans* plans = nullptr;
  std::shared_ptr<const Build> build;
  cl_program program = nullptr;
  std::string name;  // Empty under `run` without statistics, as is `ids`.
  CodeIds ids;
  KernelArguments arguments;  // Under a plain `run`, empty unless a plan has guards.
  mutable GuardedLauncher launcher;
  int32_t batch = 0;  // The host's own setting of Arm's batch-size modifier.
};

struct QueueRecord {
  const KnownDevice* device = nullptr;
  bool is_recordable = false;  // Qualcomm's kind, whose launches are recorded and do not run.
  RecordingHandle recording = nullptr;  // The latest that was started on it.
  Properties properties{};
};

// A buffer, image, pipe or sampler.
struct ObjectRecord {
  uint64_t serial = 0;
  bool is_sampler = false;
  Reason skip_reason = Reason::none;
  MemoryExtent extent;  // Asked of the driver when a guard first needs it.
  bool has_extent = false;
};

inline constinit HandleTable<ProgramRecord> programs;
inline constinit HandleTable<KernelRecord> kernels;
inline constinit HandleTable<QueueRecord> queues;
inline constinit HandleTable<ObjectRecord> objects;
// The host may set arguments through an extension, so no guard can be checked.
inline constinit std::atomic<bool> has_unseen_arguments;

inline std::shared_ptr<const Build> build_of(cl_program program) {
  const ProgramRecord* record = programs.find(program);
  if (record == nullptr) return nullptr;
  const std::lock_guard lock(state_mutex());
  return record->build;
}

// clRetain* and clRelease* hooks that mirror the host's reference counts in a table of records.

template <auto Function, auto& Records, class Object>
cl_int on_retain(Object object) {
  const cl_int error = (api.*Function)(object);
  if (error == CL_SUCCESS) Records.retain(object);
  return error;
}

template <auto Function, auto& Records, class Object>
cl_int on_release(Object object) {
  Records.release(object);
  return (api.*Function)(object);
}

}  // namespace lwstune
