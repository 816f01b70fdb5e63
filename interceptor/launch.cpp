// clEnqueueNDRangeKernel: stored sizes are applied, and launches timed and captured, by the mode.
#include "interceptor/hooks.hpp"
#include "interceptor/pending.hpp"
#include "interceptor/spans.hpp"
#include "interceptor/watchlist.hpp"

namespace lwstune {
namespace {

// It lasts until this thread's next launch.
const Plan* predict_plan(Plans& plans, const KnownDevice& device, const Shape& shape) {
  thread_local Plan plan;
  const std::lock_guard lock(books());
  plan = plans.predict({device.tag, shape}, device.facts.limits.max_axes,
                       !session().settings.no_split);
  // A refusal is not remembered while new neighbours may still arrive.
  const bool may_change = session().mode == Mode::capture && plan.verdict.outcome != Outcome::tuned;
  const Plan* kept = may_change ? nullptr : plans.put_guess(plan);
  return kept != nullptr ? kept : &plan;
}

const Plan* find_plan(const LaunchCall& call, const KernelRecord& kernel,
                      const QueueRecord& queue) {
  if (kernel.plans == nullptr) return nullptr;
  const Plan* plan = kernel.plans->find({queue.device->tag, call.shape()});
  if (plan == nullptr && session().settings.nearest) {
    attempt([&] { plan = predict_plan(*kernel.plans, *queue.device, call.shape()); });
  }
  return plan;
}

void count(const Plan* plan) {
  JournalWriter* counts = tally();
  if (counts == nullptr) return;
  if (plan == nullptr || plan->verdict.outcome == Outcome::pending) {
    counts->count(Counter::miss);
  } else if (plan->verdict.outcome != Outcome::tuned) {
    counts->count_launch(plan->verdict.reason);
  } else if (std::atomic_ref(plan->refused)) {
    counts->count(Counter::refused);
  } else {
    counts->count(plan->is_predicted ? Counter::predicted : Counter::hit);
  }
}

// No lock, no allocation and no SQL.
Sent send(const LaunchCall& call, const QueueRecord& queue, const Plan* plan) {
  const bool is_tuned =
      plan != nullptr && plan->verdict.outcome == Outcome::tuned && !std::atomic_ref(plan->refused);
  Sent sent = !is_tuned ? call.send_as_is()
                        : call.or_as_is(plan->verdict.split
                                            ? call.send_split(plan->local, queue.out_of_order)
                                            : call.send_at(plan->local));
  if (sent.error != CL_SUCCESS) return sent;  // The host's own mistake.
  if (sent.was_refused) {
    std::atomic_ref(plan->refused) = true;
    if (!plan->is_predicted) warn("the driver refused a stored size; run lwstune tune --retune");
  }
  count(plan);
  return sent;
}

Sent watch(const LaunchCall& call, const KernelRecord& kernel, const QueueRecord& queue,
           const Plan* plan) {
  collect_oldest();
  Sighting sighting;
  attempt([&] { sighting = sight(call, kernel, queue); });
  if (!sighting.slot) return send(call, queue, plan);

  LaunchCall timed = call;
  cl_event own_event = nullptr;
  if (timed.event == nullptr) timed.event = &own_event;
  // The copies already wait for the host's list, so waiting for them waits for that too.
  if (sighting.capture && queue.out_of_order)
    timed = sighting.capture->snapshot().after_copies(timed);
  Sent sent = send(timed, queue, plan);
  attempt([&] {
    if (sent.error == CL_SUCCESS) await_launch(*sighting.slot, timed, sent, own_event == nullptr);
  });
  if (sent.error != CL_SUCCESS && sighting.retract) sighting.retract();
  if (sighting.capture) await_capture(std::move(sighting.capture), sent.error == CL_SUCCESS);
  return sent;
}

template <Mode Doing, class... Args>
cl_int on_launch(Args... args) {
  const LaunchCall call{args...};
  const KernelRecord* kernel = kernels.find(call.kernel);
  const QueueRecord* queue = queues.find(call.queue);
  if (kernel == nullptr || queue == nullptr) return send(call, {}, nullptr).error;

  const Plan* plan = Doing == Mode::tune ? nullptr : find_plan(call, *kernel, *queue);
  const bool is_known = Doing == Mode::capture && plan != nullptr && !plan->is_predicted;
  const Sent sent = Doing == Mode::run || is_known || journal() == nullptr
                        ? send(call, *queue, plan)
                        : watch(call, *kernel, *queue, plan);
  if (sent.error == CL_SUCCESS && sent.first && call.event != nullptr && queue->is_profiling) {
    attempt([&] { begin_event_at(*call.event, sent.first.get()); });
  }
  return sent.error;
}

}  // namespace

void hook_launch(Table& table) {
  switch (session().mode) {
    case Mode::run: return hook(table.clEnqueueNDRangeKernel, on_launch<Mode::run>);
    case Mode::capture: return hook(table.clEnqueueNDRangeKernel, on_launch<Mode::capture>);
    case Mode::profile: return hook(table.clEnqueueNDRangeKernel, on_launch<Mode::profile>);
    default: return hook(table.clEnqueueNDRangeKernel, on_launch<Mode::tune>);
  }
}

}  // namespace lwstune
