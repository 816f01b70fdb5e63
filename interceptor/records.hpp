#pragma once

#include <atomic>
#include <map>
#include <memory>

#include <vector>

#include "core/plans.hpp"
#include "core/program.hpp"
#include "core/result.hpp"
#include "interceptor/handle_table.hpp"
#include "interceptor/session.hpp"

namespace lwstune {

// A program built from a stored binary, which stands in for the host's unbuilt one.
struct StandIn {
  Handle<cl_program> program;
  Handle<cl_program> host_program;  // Kernels keep the stand-in alive, but would not keep this.
  std::map<std::string, Answer> answers;
  std::shared_ptr<void> context_hold;  // See `stand_ins_in`.
};

// What one clBuildProgram made of a program. It never changes once kernels can see it.
struct Build {
  ProgramId id;
  std::shared_ptr<const ProgramSpec> spec;  // The source, if a binary has a known one.
  Reason obstacle = Reason::none;           // Why none of its kernels can be tuned.
  std::shared_ptr<PlanBook> plans;          // Null with an obstacle.
  std::unique_ptr<StandIn> stand_in;
};

// Lives while the host holds the program or one of its kernels.
struct ProgramRecord {
  ProgramSpec spec;  // Without options.
  Reason obstacle = Reason::none;
  std::shared_ptr<const Build> build;  // Under `books`, as is `kernels`.
  size_t kernels = 0;
};

// One clSetKernelArg.
struct ArgumentRecord {
  size_t size = 0;
  std::string bytes;    // Empty where the value was NULL.
  uint64_t object = 0;  // The serial number of the object whose handle the bytes were, if any.
  Reason obstacle = Reason::unknown_pointer;  // Until it is set through a call that we see.
};

struct KernelRecord {
  Plans* plans = nullptr;
  std::shared_ptr<const Build> build;
  cl_program program = nullptr;
  // The rest is not kept under a plain `run`.
  std::string name;
  std::vector<ArgumentRecord> arguments;
  bool reaches_svm = false;
};

struct QueueRecord {
  const KnownDevice* device = nullptr;
  bool out_of_order = false;
  bool is_profiling = false;  // As the host made it.
};

// A buffer, image, pipe or sampler.
struct ObjectRecord {
  uint64_t serial = 0;
  bool is_sampler = false;
  Reason obstacle = Reason::none;
};

inline constinit HandleTable<ProgramRecord> programs;
inline constinit HandleTable<KernelRecord> kernels;
inline constinit HandleTable<QueueRecord> queues;
inline constinit HandleTable<ObjectRecord> objects;

inline std::shared_ptr<const Build> build_of(cl_program program) {
  const ProgramRecord* record = programs.find(program);
  if (record == nullptr) return nullptr;
  const std::lock_guard lock(books());
  return record->build;
}

// Hooks that keep a table in step with the host's references.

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
