#include "interceptor/hooks/pending.hpp"

#include <unistd.h>

#include "common/opencl/events.hpp"
#include "common/opencl/unfinished.hpp"
#include "interceptor/hooks/callbacks.hpp"
#include "interceptor/hooks/hooks.hpp"
#include "interceptor/hooks/records.hpp"

namespace lwstune {
namespace {

// With this many launches unfinished, further ones are counted but not timed.
constexpr size_t most_pending = 1 << 16;

struct Pending {
  LaunchTally tally;  // Empty for a transfer.
  TracedLaunch launch;
  Handle<cl_event> event;
  Handle<cl_event> first;  // The first piece's event, for a split launch.
};

Unfinished<Pending>& pending() {
  static auto& launches = *new Unfinished<Pending>;
  return launches;
}

// The host's events that we hold a reference to.
constinit HandleTable<bool> borrowed;

// Records the launch's time if it has completed. Returns false while it is queued or running.
bool finish(Pending& entry, std::vector<TracedLaunch>& trace) {
  const cl_int status = status_of(entry.event.get());
  if (status > CL_COMPLETE) return false;
  if (status == CL_COMPLETE && entry.tally.watched == nullptr) {
    journal()->count(Counter::transfer_ns, stamps_of(entry.event.get()).run());
  } else if (status == CL_COMPLETE) {
    entry.launch.stamps = stamps_of(entry.event.get(), entry.first.get());
    attempt([&] { add_time(entry.tally, entry.launch.queue, entry.launch.stamps); });
    if (session().traces()) attempt([&] { trace.push_back(entry.launch); });
  }
  borrowed.release(entry.event.get());
  return true;
}

void collect(bool look_further) noexcept {
  if (is_in_callback() || journal() == nullptr) return;
  std::vector<TracedLaunch> trace;
  pending().take(look_further, [&](Pending& entry) { return finish(entry, trace); });
  if (!trace.empty()) attempt([&] { journal()->trace(trace); });
  attempt([&] { capturer().collect(look_further); });
}

void track(cl_command_queue queue, Pending entry, bool is_hosts) {
  if (pending().size() >= most_pending) return;
  if (is_hosts) borrowed.add(entry.event.get(), true);
  pending().add(queue, std::move(entry));
}

// The table as it was before `hook_waits`, so that these hooks chain to the earlier ones.
Table inner;

template <auto Function, class Return, class... Args>
Return then_collect(Args... args) {
  Return result = (inner.*Function)(args...);
  collect(true);
  return result;
}

// For calls whose second parameter after the queue says whether they block.
template <auto Function, class Return, class Memory, class... Args>
Return collect_if_blocking(cl_command_queue queue, Memory memory, cl_bool blocking, Args... args) {
  Return result = (inner.*Function)(queue, memory, blocking, args...);
  collect(blocking != CL_FALSE);
  return result;
}

// Events that we still hold would raise a reference count or keep an object alive, so collect
// first.
template <auto Function, class Object>
cl_int collect_then_release(Object object) {
  collect(!std::is_same_v<Object, cl_event>);
  return (inner.*Function)(object);
}

template <auto Function, cl_uint CountName, class Object>
cl_int collect_then_ask(Object object, cl_uint name, size_t room, void* value, size_t* size) {
  if (name == CountName) collect(true);
  return (inner.*Function)(object, name, room, value, size);
}

cl_int event_info(cl_event event, cl_event_info name, size_t room, void* value, size_t* size) {
  if (name == CL_EVENT_REFERENCE_COUNT) collect(true);
  const cl_int error = inner.clGetEventInfo(event, name, room, value, size);
  if (error != CL_SUCCESS || value == nullptr) return error;
  if (name == CL_EVENT_REFERENCE_COUNT && borrowed.find(event) != nullptr) {
    --*static_cast<cl_uint*>(value);
  }
  if (name == CL_EVENT_COMMAND_EXECUTION_STATUS) collect(false);
  return error;
}

// This tells the command why it has no launch to show.
template <auto Function, class... Args>
cl_int then_count_task(Args... args) {
  const cl_int error = (inner.*Function)(args...);
  if (error == CL_SUCCESS && journal() != nullptr) journal()->count(Counter::task);
  return error;
}

}  // namespace

void track_launch(const LaunchTally& tally, const LaunchCall& call, const Sent& sent,
                  bool is_hosts) {
  static const auto process = static_cast<uint32_t>(getpid());
  cl_event event = *call.event;
  if (is_hosts) api.clRetainEvent(event);
  if (sent.first) api.clRetainEvent(sent.first.get());
  Pending entry{tally,
                {.launch = static_cast<uint32_t>(tally.slot),
                 .process = process,
                 .queue = reinterpret_cast<uintptr_t>(call.queue),
                 .local = sent.local,
                 .enqueued = Clock::now().time_since_epoch()},
                Handle(event),
                Handle(sent.first.get())};
  journal()->count(Counter::launched);
  track(call.queue, std::move(entry), is_hosts);
}

void track_transfer(cl_command_queue queue, cl_event event, bool is_hosts) {
  track(queue, {.event = is_hosts ? share(event) : Handle(event)}, is_hosts);
}

void collect_oldest() noexcept {
  collect(false);
}

void hook_waits(Table& table) {
  inner = table;
  hook(table.clFinish, then_collect<&Table::clFinish>);
  hook(table.clWaitForEvents, then_collect<&Table::clWaitForEvents>);
  hook(table.clEnqueueSVMMap, then_collect<&Table::clEnqueueSVMMap>);
  hook(table.clEnqueueSVMMemcpy, then_collect<&Table::clEnqueueSVMMemcpy>);
  hook(table.clEnqueueReadBuffer, collect_if_blocking<&Table::clEnqueueReadBuffer>);
  hook(table.clEnqueueReadBufferRect, collect_if_blocking<&Table::clEnqueueReadBufferRect>);
  hook(table.clEnqueueReadImage, collect_if_blocking<&Table::clEnqueueReadImage>);
  hook(table.clEnqueueMapBuffer, collect_if_blocking<&Table::clEnqueueMapBuffer>);
  hook(table.clEnqueueMapImage, collect_if_blocking<&Table::clEnqueueMapImage>);
  hook(table.clReleaseEvent, collect_then_release<&Table::clReleaseEvent>);
  hook(table.clReleaseCommandQueue, collect_then_release<&Table::clReleaseCommandQueue>);
  hook(table.clReleaseContext, collect_then_release<&Table::clReleaseContext>);
  hook(table.clGetCommandQueueInfo,
       collect_then_ask<&Table::clGetCommandQueueInfo, CL_QUEUE_REFERENCE_COUNT>);
  hook(table.clGetContextInfo,
       collect_then_ask<&Table::clGetContextInfo, CL_CONTEXT_REFERENCE_COUNT>);
  hook(table.clEnqueueTask, then_count_task<&Table::clEnqueueTask>);
  hook(table.clEnqueueNativeKernel, then_count_task<&Table::clEnqueueNativeKernel>);

  hook(table.clGetEventInfo, event_info);
}

}  // namespace lwstune
