#include "tuner/library/dispatcher.hpp"
#include "interceptor/apply/apply.hpp"

#include <algorithm>

namespace lwstune {
namespace {

constexpr size_t most_split_events = 1024;

// The caller keeps its objects alive, and never calls from an event's callback.
constexpr ObjectLookup callers_objects{[](const ArgumentRecord& /*argument*/) { return true; },
                                       [](const ArgumentRecord& argument) {
                                         return extent_of(static_cast<cl_mem>(argument.handle()));
                                       },
                                       [] { return true; }};

[[noreturn]] void refuse(const Kernel::State& kernel) {
  const auto index = std::ranges::find(kernel.is_set, false) - kernel.is_set.begin();
  throw OpenclError(fmt::format("argument {} of {} is not set", index, kernel.entry->launch.kernel),
                    CL_INVALID_KERNEL_ARGS);
}

}  // namespace

Dispatcher::~Dispatcher() {
  for (const Handle<cl_event>& event : split_events_) first_pieces.release(event.get());
}

void Dispatcher::hold_split_event(cl_event event) {
  const std::lock_guard lock(mutex_);
  split_events_.push_back(share(event));
  if (split_events_.size() <= most_split_events) return;
  first_pieces.release(split_events_.front().get());
  split_events_.pop_front();
}

Handle<cl_event> Dispatcher::first_piece_of(cl_event event) {
  const std::lock_guard lock(mutex_);
  const Handle<cl_event>* first = first_pieces.find(event);
  return first != nullptr ? share(first->get()) : Handle<cl_event>();
}

Sent Dispatcher::send_variant(LaunchCall call, const Kernel::State& kernel) {
  const std::shared_ptr<const BuiltVariant> built =
      registry_.variant(*kernel.entry, {call.dims, call.global});
  std::unique_ptr<Kernel::State> state = borrow(built->entry);
  for (uint32_t index = 0; index < kernel.arguments.size(); ++index) {
    if (!kernel.entry->is_given(index)) state->set(index, kernel.arguments[index]);
  }
  const Kernel variant(std::move(state));
  call.kernel = variant.get();
  const QueueGate::Command command(call.queue);
  return call.send(built->candidate);
}

void Dispatcher::launch(const LaunchCall& call, const Kernel::State& kernel, const Plan* plan) {
  const Launch& registered = kernel.entry->launch;
  const Sent sent = registered.space ? send_variant(call, kernel)
                    : plan != nullptr && !plan->guarded.empty()
                        ? kernel.launcher.send(call, *plan, kernel.recorded, callers_objects,
                                               cover_of(registered.fit))
                        : apply_plan(call, plan, cover_of(registered.fit));
  if (sent.error != CL_SUCCESS) check(sent.error, "launch " + registered.kernel);
  if (sent.first) hold_split_event(*call.event);
  if (sent.was_refused)
    state_.log(Severity::warning,
               plan->guarded.empty()
                   ? "the driver refused the stored size " + plan->verdict.candidate.local.text()
                   : "a stored copy or size of " + registered.kernel + " cannot be used");
}

void Dispatcher::enqueue_unsettled(LaunchCall call, const Kernel::State& kernel) {
  const Launch& registered = kernel.entry->launch;
  const Shape shape = call.shape();
  if (registered.space &&
      (call.local != nullptr || shape.has_offset || call.dims != registered.global.dims())) {
    fail<UsageError>("{} has parameters, so its range is only a problem size such as {}",
                     registered.kernel, registered.global.text());
  }
  // An invalid NDRange is not tuned; it goes to the driver, which reports the error.
  const bool is_sound =
      !shape.global.is_null() && shape.global.items() != 0 &&
      (registered.fit != Fit::exact || Candidate{shape.baseline}.can_cover(shape.global));
  Handle<cl_event> gate;
  const Plan* plan = is_sound ? resolver_.resolve(call, kernel, gate) : nullptr;
  cl_event copied = gate.get();
  if (copied != nullptr) {
    call.wait_count = 1;
    call.waits = &copied;
  }
  launch(call, kernel, plan);
}

void Dispatcher::enqueue(const LaunchCall& call, const Kernel::State& kernel) {
  const RegisteredKernel& entry = *kernel.entry;
  if (kernel.unset != 0) refuse(kernel);
  if (entry.owner != &state_) fail<UsageError>("{} belongs to another tuner", entry.launch.kernel);
  const Plan* plan = entry.plans->find({state_.tag, call.shape()});
  plan != nullptr && plan->is_final ? launch(call, kernel, plan) : enqueue_unsettled(call, kernel);
}

}  // namespace lwstune
