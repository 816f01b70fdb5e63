#include "tuner/library/dispatcher.hpp"

#include <algorithm>

namespace lwstune {
namespace {

constexpr size_t most_spans = 1024;

[[noreturn]] void refuse(const Kernel::State& kernel) {
  const auto index = std::ranges::find(kernel.is_set, false) - kernel.is_set.begin();
  throw OpenclError(fmt::format("argument {} of {} is not set", index, kernel.entry->launch.kernel),
                    CL_INVALID_KERNEL_ARGS);
}

}  // namespace

Sent Dispatcher::send_split(const LaunchCall& call, const Size& local) {
  const auto properties =
      info<cl_command_queue_properties>(api.clGetCommandQueueInfo, call.queue, CL_QUEUE_PROPERTIES);
  Sent sent = call.send_split(local, (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0);
  if (sent.error == CL_SUCCESS && call.event != nullptr && sent.first &&
      (properties & CL_QUEUE_PROFILING_ENABLE) != 0) {
    const std::lock_guard lock(mutex_);
    if (spans_.size() == most_spans) spans_.pop_front();
    spans_.push_back({std::move(sent.first), share(*call.event)});
  }
  return sent;
}

Handle<cl_event> Dispatcher::beginning_of(cl_event event) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(spans_.rbegin(), spans_.rend(),
                                  [&](const Span& span) { return span.last.get() == event; });
  return found == spans_.rend() ? Handle<cl_event>() : share(found->first.get());
}

Sent Dispatcher::send(const LaunchCall& call, Fit fit, const Plan* plan) {
  if (plan != nullptr && plan->verdict.outcome == Outcome::tuned &&
      !std::atomic_ref(plan->refused)) {
    Sent sent =
        plan->verdict.split ? send_split(call, plan->local) : call.send_at(plan->local, fit);
    if (sent.error != CL_SUCCESS && !sent.has_begun)
      sent.error = call.send_at({call.dims, call.local}, fit).error;
    if (sent.error == CL_SUCCESS && sent.was_refused) {
      std::atomic_ref(plan->refused) = true;
      cache_.log(Severity::warning, "the driver refused the stored size " + plan->local.text());
    }
    return sent;
  }
  return call.send_at({call.dims, call.local}, fit);
}

Sent Dispatcher::send_tiled(LaunchCall call, const Kernel::State& kernel) {
  const std::shared_ptr<const Tiled> tiled =
      registry_.tiled(*kernel.entry, {call.dims, call.global});
  std::unique_ptr<Kernel::State> state = borrow(tiled->entry);
  for (uint32_t index = 0; index < kernel.arguments.size(); ++index) {
    if (!kernel.entry->is_given(index)) state->set(index, kernel.arguments[index]);
  }
  const Kernel variant(std::move(state));
  call.kernel = variant.get();
  call.dims = tiled->launch.global.dims();
  call.global = tiled->launch.global.data();
  return call.send_at(tiled->launch.baseline);
}

void Dispatcher::launch(const LaunchCall& call, const Kernel::State& kernel, const Plan* plan) {
  const Launch& registered = kernel.entry->launch;
  const cl_int error =
      registered.space ? send_tiled(call, kernel).error : send(call, registered.fit, plan).error;
  if (error != CL_SUCCESS) check(error, "launch " + registered.kernel);
}

void Dispatcher::enqueue_unplanned(LaunchCall call, const Kernel::State& kernel) {
  const Launch& registered = kernel.entry->launch;
  const Shape shape = call.shape();
  if (registered.space &&
      (call.local != nullptr || shape.has_offset || call.dims != registered.global.dims())) {
    fail<UsageError>("{} has parameters, so its range is only a problem size such as {}",
                     registered.kernel, registered.global.text());
  }
  // The driver has the last word on a faulty range.
  const bool is_sound =
      !shape.global.is_null() && shape.global.items() != 0 &&
      (registered.fit != Fit::exact || can_cover(shape.baseline, shape.global, false));
  Handle<cl_event> gate;
  const std::optional<Plan> advice = is_sound ? advisor_.advise(call, kernel, gate) : std::nullopt;
  cl_event copied = gate.get();
  if (copied != nullptr) {
    call.wait_count = 1;
    call.waits = &copied;
  }
  launch(call, kernel, advice ? &*advice : nullptr);
}

void Dispatcher::enqueue(const LaunchCall& call, const Kernel::State& kernel) {
  const Entry& entry = *kernel.entry;
  if (kernel.unset != 0) refuse(kernel);
  if (entry.owner != &cache_) fail<UsageError>("{} belongs to another tuner", entry.launch.kernel);
  const Plan* plan = entry.plans.find({0, call.shape()});
  plan != nullptr ? launch(call, kernel, plan) : enqueue_unplanned(call, kernel);
}

}  // namespace lwstune
