#include "interceptor/apply/apply.hpp"

namespace lwstune {
namespace {

void remember_first_piece(cl_event event, cl_event first) noexcept try {
  first_pieces.add(event, share(first));
} catch (const std::exception&) {
  // The launch is already enqueued; its event will only report the last piece's start time.
}

Sent send_baseline(const LaunchCall& call, Cover cover) {
  const QueueGate::Command command(call.queue);
  // Forward the call unchanged, so that an invalid one gets the driver's own error.
  if (cover != Cover::round_up) return call.send_as_is();
  return {call.send({{call.dims, call.local}, cover}).error, {call.dims, call.local}};
}

Sent send_winner(const LaunchCall& call, const Candidate& winner) {
  if (winner.cover != Cover::split) {
    const QueueGate::Command command(call.queue);
    return call.send(winner);
  }
  const QueueGate::Split split(call.queue);
  return split ? call.send(winner) : Sent{CL_INVALID_OPERATION};
}

}  // namespace

Sent apply_verdict(const LaunchCall& call, const Verdict* verdict, std::atomic<bool>* is_refused,
                   Cover baseline) {
  if (verdict == nullptr || verdict->outcome != Outcome::tuned || *is_refused)
    return send_baseline(call, baseline);
  Sent sent = send_winner(call, verdict->candidate);
  const bool was_refused = sent.was_refused;
  if (sent.error != CL_SUCCESS && !sent.has_begun) sent = send_baseline(call, baseline);
  // If the baseline fails too, the fault is the caller's and not the plan's.
  sent.was_refused = was_refused && sent.error == CL_SUCCESS && !is_refused->exchange(true);
  if (sent.first && sent.error == CL_SUCCESS) remember_first_piece(*call.event, sent.first.get());
  return sent;
}

}  // namespace lwstune
