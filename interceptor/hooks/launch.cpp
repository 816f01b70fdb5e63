// The clEnqueueNDRangeKernel hook. Depending on the mode it applies plans, times and captures.
#include "interceptor/hooks/launch.hpp"
#include "interceptor/apply/apply.hpp"
#include "interceptor/hooks/hooks.hpp"
#include "interceptor/hooks/live_arguments.hpp"
#include "interceptor/hooks/misses.hpp"
#include "interceptor/hooks/pending.hpp"
#include "interceptor/hooks/recordings.hpp"
#include "interceptor/hooks/watchlist.hpp"

namespace lwstune {
namespace {

const Plan* predict_plan(Plans& plans, const KnownDevice& device, const Shape& shape) {
  const Decision guess = plans.predict({device.tag, shape}, device.facts.limits.max_axes,
                                       !session().settings.no_split);
  // `lwstune serve` may yet tune similar shapes, so a failed prediction is not cached.
  const bool may_change =
      session().mode == Mode::capture && guess.verdict.outcome != Outcome::tuned;
  return plans.put_unmeasured(guess, !may_change);
}

// The plan of a launch that the program makes to time a size of its own.
const Plan* own_tuning() {
  static const auto* const plan =
      new (std::nothrow) Plan({.verdict = {Outcome::skipped, Reason::own_tuning}});
  return plan;
}

// `kernel` may be null only if `plan` is.
Sent send(const LaunchCall& call, const KernelRecord* kernel, const Plan* plan) {
  if (plan != nullptr && plan->verdict.sweep_launches != 0 &&
      plan->sweep_launches_seen++ < plan->verdict.sweep_launches)
    plan = own_tuning();
  const bool has_guards = plan != nullptr && !plan->guarded.empty() && !has_unseen_arguments;
  Sent sent = has_guards ? kernel->launcher.send(call, *plan, kernel->arguments, host_objects)
                         : apply_plan(call, plan);
  if (sent.was_refused && has_guards)
    warn("a stored copy or size cannot be used; run lwstune tune --specialize --retune");
  if (sent.was_refused && !plan->is_predicted)
    warn("the driver refused a stored size; run lwstune tune --retune");
  if (sent.error == CL_SUCCESS) count_for_stats(call, kernel, plan, sent);
  return sent;
}

Sent count_unlisted(Sent sent) {
  if (sent.error == CL_SUCCESS && journal() != nullptr) journal()->count(Counter::launched);
  return sent;
}

// Like `send`, but also times the launch, and captures it if that is due.
Sent observe_and_send(const LaunchCall& call, const KernelRecord& kernel, const QueueRecord& queue,
                      const Plan* plan) {
  collect_oldest();
  LaunchObservation observation;
  attempt([&] { observation = observe_launch(call, kernel, queue); });
  if (observation.tally.watched == nullptr) return count_unlisted(send(call, &kernel, plan));

  LaunchCall timed = observation.capture ? observation.capture->snapshot.after_copies(call) : call;
  cl_event own_event = nullptr;
  if (timed.event == nullptr) timed.event = &own_event;
  Sent sent = send(timed, &kernel, plan);
  const bool was_launched = sent.error == CL_SUCCESS;
  // The host never sees `own_event`, so its `first_pieces` entry has to be released here.
  if (own_event != nullptr) first_pieces.release(own_event);
  attempt([&] {
    was_launched ? track_launch(count_launch(observation), timed, sent, own_event == nullptr)
                 : retract(observation);
  });
  if (observation.capture)
    capturer().track(call.queue, std::move(observation.capture), was_launched);
  return sent;
}

template <Mode Doing, class... Args>
cl_int on_launch(Args... args) {
  LaunchCall call{args...};
  const KernelRecord* kernel = kernels.find(call.kernel);
  const QueueRecord* queue = queues.find(call.queue);
  if (queue != nullptr && queue->is_recordable) return record_on_queue(call, *queue);
  if (kernel == nullptr || queue == nullptr)
    return count_unlisted(send(call, nullptr, nullptr)).error;

  const Plan* plan = Doing == Mode::tune ? nullptr : find_plan(call, *kernel, *queue);
  if (const auto local = Doing == Mode::run && session().stats.path.empty()
                             ? plain_local_size(call.local, plan)
                             : std::nullopt) {
    const cl_int error =
        api.clEnqueueNDRangeKernel(call.queue, call.kernel, call.dims, call.offset, call.global,
                                   *local, call.wait_count, call.waits, call.event);
    if (error == CL_SUCCESS || *local == call.local) return error;
  }
  const bool is_known = Doing == Mode::capture && needs_no_capture(plan);
  call.own_batch = kernel->batch;
  if (Doing == Mode::run || is_known || journal() == nullptr) return send(call, kernel, plan).error;
  return observe_and_send(call, *kernel, *queue, plan).error;
}

}  // namespace

const Plan* find_plan(const LaunchCall& call, const KernelRecord& kernel,
                      const QueueRecord& queue) {
  if (kernel.plans == nullptr) return nullptr;
  const LaunchKey key{queue.device->tag, call.shape()};
  const Plan* plan = kernel.plans->find(key);
  if (plan == nullptr) plan = kernel.plans->find_rule(key);
  if (plan == nullptr && session().settings.nearest) {
    attempt([&] { plan = predict_plan(*kernel.plans, *queue.device, call.shape()); });
  }
  return plan;
}

void count_for_stats(const LaunchCall& call, const KernelRecord* kernel, const Plan* plan,
                     const Sent& sent) {
  JournalWriter* counts = stats_journal();
  if (counts == nullptr) return;
  if (sent.is_copy) counts->count(Counter::specialized);
  if (sent.is_guarded) {
    counts->count(Counter::hit);
  } else if (plan == nullptr || plan->verdict.outcome == Outcome::pending) {
    counts->count(Counter::miss);
    if (kernel != nullptr) attempt([&] { note_miss(*counts, call, *kernel); });
  } else if (plan->verdict.outcome != Outcome::tuned) {
    counts->count_launch(plan->verdict.reason);
  } else if (plan->is_refused) {
    counts->count(Counter::refused);
  } else {
    counts->count(plan->is_predicted ? Counter::predicted : Counter::hit);
  }
}

bool needs_no_capture(const Plan* plan) {
  return plan != nullptr && !plan->is_predicted && !plan->verdict.is_outdated() &&
         plan->verdict.reason != Reason::nothing_changed &&
         (plan->is_final || !session().settings.specialize);
}

void hook_launch(Table& table) {
  switch (session().mode) {
    case Mode::run: return hook(table.clEnqueueNDRangeKernel, on_launch<Mode::run>);
    case Mode::capture: return hook(table.clEnqueueNDRangeKernel, on_launch<Mode::capture>);
    case Mode::profile: return hook(table.clEnqueueNDRangeKernel, on_launch<Mode::profile>);
    default: return hook(table.clEnqueueNDRangeKernel, on_launch<Mode::tune>);
  }
}

}  // namespace lwstune
