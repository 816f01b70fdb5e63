#include "interceptor/apply/guarded_launcher.hpp"

#include <algorithm>

#include "interceptor/apply/apply.hpp"
#include "interceptor/apply/copy_program.hpp"

namespace lwstune {
namespace {

bool has_scalars(const Guards& guards, const KernelArguments& arguments) {
  return std::ranges::all_of(guards.scalars, [&](const auto& scalar) {
    return scalar.first < arguments.all.size() &&
           arguments.all[scalar.first].skip_reason == Reason::none &&
           arguments.all[scalar.first].bytes == scalar.second;
  });
}

bool is_unaliased(const GuardedDecision& decision, const KernelArguments& arguments,
                  const ObjectLookup& objects) {
  const std::set<uint32_t>& unaliased = decision.guards.unaliased;
  if (unaliased.empty()) return true;
  std::vector<std::pair<bool, MemoryExtent>> extents;
  const std::set<uint32_t>& memory = decision.verdict.candidate.specialization->memory;
  extents.reserve(memory.size());
  for (const uint32_t index : memory) {
    if (index >= arguments.all.size()) return false;
    const ArgumentRecord& argument = arguments.all[index];
    if (argument.handle() == nullptr) continue;
    if (argument.object == 0 || !objects.is_live(argument)) return false;
    const std::pair own{unaliased.contains(index), objects.extent(argument)};
    for (const auto& [is_restricted, extent] : extents) {
      if ((is_restricted || own.first) && extent.may_overlap(own.second)) return false;
    }
    extents.push_back(own);
  }
  return true;
}

}  // namespace

// Whether the copy can be launched now, with the original's arguments.
bool GuardedLauncher::prepare(Use& use, const GuardedDecision& decision, cl_command_queue queue,
                              const KernelArguments& arguments, const ObjectLookup& objects) {
  if (arguments.reaches_svm) return false;
  if (use.checked_version != arguments.object_version) {
    use.is_unaliased = is_unaliased(decision, arguments, objects);
    use.checked_version = arguments.object_version;
  }
  if (!use.is_unaliased) return false;
  if (!use.kernel) {
    cl_program program = objects.may_load() ? decision.copy->get(queue) : nullptr;
    if (program == nullptr) return false;
    use.kernel = create("create a copy's kernel", api.clCreateKernel, program, copy_name);
  }
  if (use.set_version == arguments.version) return true;
  for (cl_uint index = 0; index < arguments.all.size(); ++index) {
    const ArgumentRecord& argument = arguments.all[index];
    if (argument.skip_reason != Reason::none) return false;
    if (argument.version <= use.set_version) continue;
    if (argument.object != 0 && !objects.is_live(argument)) return false;
    check(api.clSetKernelArg(use.kernel.get(), index, argument.size,
                             argument.bytes.empty() ? nullptr : argument.bytes.data()),
          "set a copy's argument");
  }
  use.set_version = arguments.version;
  return true;
}

// `troubled` becomes the last copy that was due and could not be launched.
Sent GuardedLauncher::send_first(const LaunchCall& call, const Plan& plan,
                                 const KernelArguments& arguments, const ObjectLookup& objects,
                                 Cover baseline, Use*& troubled) {
  for (const GuardedDecision& decision : plan.guarded) {
    if (!has_scalars(decision.guards, arguments)) continue;
    Use* use = nullptr;
    try {
      use = &uses_[&decision];
      if (use->is_refused) continue;
      if (!decision.copy) {
        Sent sent = apply_verdict(call, &decision.verdict, &use->is_refused, baseline);
        sent.is_guarded = true;
        return sent;
      }
      if (!prepare(*use, decision, call.queue, arguments, objects)) continue;
      LaunchCall copy = call;
      copy.kernel = use->kernel.get();
      const QueueGate::Command command(call.queue);
      const Candidate& candidate = decision.verdict.candidate;
      if (copy.send(candidate).error == CL_SUCCESS)
        return {.local = candidate.local, .is_guarded = true, .is_copy = true};
      troubled = use;
    } catch (const std::exception&) {
      troubled = use;
    }
  }
  return apply_plan(call, &plan, baseline);
}

Sent GuardedLauncher::send(const LaunchCall& call, const Plan& plan,
                           const KernelArguments& arguments, const ObjectLookup& objects,
                           Cover baseline) noexcept {
  if (is_busy_.exchange(true, std::memory_order_acquire)) return apply_plan(call, &plan, baseline);
  Use* troubled = nullptr;
  Sent sent = send_first(call, plan, arguments, objects, baseline, troubled);
  // If the original fails too, the fault is the caller's and not the copy's.
  if (troubled != nullptr && sent.error == CL_SUCCESS)
    troubled->is_refused = sent.was_refused = true;
  is_busy_.store(false, std::memory_order_release);
  return sent;
}

}  // namespace lwstune
