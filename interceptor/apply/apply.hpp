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

void remember_first_piece(cl_event event, cl_event first) noexcept;

// Enqueues the plan's tuned candidate, or the baseline if there is none or the driver refuses it.
// `was_refused` is set only for a plan's first refusal. Takes no lock and allocates nothing, except
// for a split launch with timestamps.
inline Sent apply_plan(const LaunchCall& call, const Plan* plan, Cover baseline = Cover::exact) {
  const auto send_baseline = [&] {
    const QueueGate::Command command(call.queue);
    // Forward the call unchanged, so that an invalid one gets the driver's own error.
    if (baseline != Cover::round_up) return call.send_as_is();
    return Sent{call.send({{call.dims, call.local}, baseline}).error, {call.dims, call.local}};
  };
  if (plan == nullptr || plan->verdict.outcome != Outcome::tuned || plan->is_refused)
    return send_baseline();

  const Candidate& winner = plan->verdict.candidate;
  const auto send_whole = [&] {
    const QueueGate::Command command(call.queue);
    return call.send(winner);
  };
  const auto send_split = [&] {
    const QueueGate::Split split(call.queue);
    return split ? call.send(winner) : Sent{CL_INVALID_OPERATION};
  };
  Sent sent = winner.cover == Cover::split ? send_split() : send_whole();
  const bool was_refused = sent.was_refused;
  if (sent.error != CL_SUCCESS && !sent.has_begun) sent = send_baseline();
  // If the baseline fails too, the fault is the caller's and not the plan's.
  sent.was_refused = was_refused && sent.error == CL_SUCCESS && !plan->is_refused.exchange(true);
  if (sent.first && sent.error == CL_SUCCESS) remember_first_piece(*call.event, sent.first.get());
  return sent;
}

}  // namespace lwstune
