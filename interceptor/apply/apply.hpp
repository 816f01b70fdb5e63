// Enqueues a launch as its plan says. Used by both the interceptor and the library.
#pragma once

#include "common/opencl/handle_table.hpp"
#include "common/opencl/launch_call.hpp"
#include "interceptor/apply/plans.hpp"
#include "interceptor/apply/queue_gate.hpp"

namespace lwstune {

// A split launch is enqueued in pieces, and its caller gets the last piece's event. This maps that
// event to the first piece's, which has the start time. The user of `apply_plan` releases entries.
inline constinit HandleTable<Handle<cl_event>> first_pieces;

// Enqueues the verdict's tuned candidate, or the baseline if there is none or the driver refuses
// it. `was_refused` is set only for the first refusal. Takes no lock and allocates nothing, except
// for a split launch with timestamps.
Sent apply_verdict(const LaunchCall& call, const Verdict* verdict, std::atomic<bool>* is_refused,
                   Cover baseline);

inline Sent apply_plan(const LaunchCall& call, const Plan* plan, Cover baseline = Cover::exact) {
  return plan != nullptr ? apply_verdict(call, &plan->verdict, &plan->is_refused, baseline)
                         : apply_verdict(call, nullptr, nullptr, baseline);
}

// The local work size to pass if that is all that `apply_plan` would change, which is so for most
// launches. A caller that needs no `Sent` can then enqueue by itself, and call `apply_plan` if that
// fails.
inline std::optional<const size_t*> plain_local_size(const size_t* own, const Plan* plan) {
  if (QueueGate::is_enabled()) return std::nullopt;
  if (plan == nullptr) return own;
  if (!plan->guarded.empty() || plan->verdict.sweep_launches != 0 ||
      plan->is_refused.load(std::memory_order_relaxed))
    return std::nullopt;
  if (plan->verdict.outcome != Outcome::tuned) return own;
  return keeps_range(plan->verdict.candidate) ? std::optional(plan->verdict.candidate.local.data())
                                              : std::nullopt;
}

}  // namespace lwstune
