// clEnqueueNDRangeKernel: applied under `run`, watched under `tune`.

#include "interceptor/hooks.hpp"
#include "interceptor/pending.hpp"
#include "interceptor/watchlist.hpp"

namespace lwstune {
namespace {

const Plan* find_plan(const LaunchCall& call) {
  const KernelRecord* kernel = kernels.find(call.kernel);
  if (kernel == nullptr || kernel->plans == nullptr) return nullptr;
  const QueueRecord* queue = queues.find(call.queue);
  if (queue == nullptr) return nullptr;
  const auto found = kernel->plans->find({queue->device->tag, call.shape()});
  return found != kernel->plans->end() ? &found->second : nullptr;
}

void count(const Plan* plan) {
  JournalWriter* counts = journal();
  if (counts == nullptr) return;
  if (plan == nullptr) {
    counts->count(Counter::miss);
  } else if (plan->verdict.outcome != Outcome::tuned) {
    counts->count_launch(plan->verdict.reason);
  } else {
    counts->count(plan->refused ? Counter::refused : Counter::hit);
  }
}

// No lock, no allocation and no SQL.
cl_int apply(const LaunchCall& call) {
  const Plan* plan = find_plan(call);
  const bool is_tuned =
      plan != nullptr && plan->verdict.outcome == Outcome::tuned && !plan->refused;
  if (is_tuned) {
    LaunchCall tuned = call;
    tuned.local = plan->local.data();
    if (tuned.send() == CL_SUCCESS) {
      count(plan);
      return CL_SUCCESS;
    }
  }
  const cl_int error = call.send();
  if (error != CL_SUCCESS) return error;  // The host's own mistake.
  if (is_tuned) {
    plan->refused = true;
    warn("the driver refused a stored size; run lwstune tune --retune");
  }
  count(plan);
  return error;
}

cl_int watch(const LaunchCall& call) {
  const KernelRecord* kernel = kernels.find(call.kernel);
  const QueueRecord* queue = queues.find(call.queue);
  Sighting sighting;
  if (kernel != nullptr && queue != nullptr && journal() != nullptr) {
    collect_oldest();
    attempt([&] { sighting = sight(call, *kernel, *queue); });
  }
  if (!sighting.slot) return call.send();

  LaunchCall timed = call;
  cl_event own_event = nullptr;
  if (timed.event == nullptr) timed.event = &own_event;
  // The copies already wait for the host's list, so waiting for them waits for that too.
  if (sighting.capture && queue->out_of_order && !sighting.capture->events().empty()) {
    timed.wait_count = static_cast<cl_uint>(sighting.capture->events().size());
    timed.waits = sighting.capture->events().data();
  }
  const cl_int error = timed.send();
  attempt([&] {
    if (error == CL_SUCCESS) await_launch(*sighting.slot, *timed.event, own_event == nullptr);
  });
  if (error != CL_SUCCESS && sighting.retract) sighting.retract();
  if (sighting.capture) await_capture(std::move(sighting.capture), error == CL_SUCCESS);
  return error;
}

template <cl_int (*Launch)(const LaunchCall&), class... Args>
cl_int on_launch(Args... args) {
  return Launch({args...});
}

}  // namespace

void hook_launch(Table& table) {
  if (session().mode == Mode::tune) {
    hook(table.clEnqueueNDRangeKernel, on_launch<watch>);
  } else {
    hook(table.clEnqueueNDRangeKernel, on_launch<apply>);
  }
}

}  // namespace lwstune
