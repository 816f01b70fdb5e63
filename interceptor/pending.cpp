#include "interceptor/pending.hpp"

#include <unistd.h>

#include <list>

#include "interceptor/hooks.hpp"
#include "runtime/events.hpp"

namespace lwstune {
namespace {

// A host this far ahead of its device has further launches counted but not timed.
constexpr size_t most_pending = 1 << 16;

struct Pending {
  TracedLaunch launch;
  Handle<cl_event> event;
  Handle<cl_event> first;  // Of a split launch.
  std::unique_ptr<Capture> capture;
  bool is_wanted = true;
};

// Under `books`.
std::list<Pending>& pending() {
  static auto& list = *new std::list<Pending>;
  return list;
}

// The host's events that we hold a reference to.
constinit HandleTable<bool> borrowed;

// A driver may hold its own locks while it runs a callback.
thread_local bool is_in_callback = false;

void add(Pending entry) {
  std::list<Pending> node;
  node.push_back(std::move(entry));
  const std::lock_guard lock(books());
  pending().splice(pending().end(), node);
}

bool finish(Pending& entry, std::vector<TracedLaunch>& trace) {
  if (entry.capture) {
    if (!entry.capture->snapshot().is_over()) return false;
    if (entry.is_wanted) attempt([&] { entry.capture->publish(); });
    return true;
  }
  const cl_int status = status_of(entry.event.get());
  if (status > CL_COMPLETE) return false;
  if (status == CL_COMPLETE) {
    entry.launch.stamps = stamps_of(entry.event.get(), entry.first.get());
    journal()->add_time(entry.launch.launch, entry.launch.stamps.run());
    if (session().traces()) attempt([&] { trace.push_back(entry.launch); });
  }
  borrowed.release(entry.event.get());
  return true;
}

void collect(bool look_at_all) noexcept {
  if (is_in_callback || journal() == nullptr) return;
  std::list<Pending> taken;
  std::unique_lock lock(books());
  taken.swap(pending());
  lock.unlock();
  std::vector<TracedLaunch> trace;
  for (auto entry = taken.begin(); entry != taken.end();) {
    if (finish(*entry, trace)) {
      entry = taken.erase(entry);
    } else if (look_at_all) {
      ++entry;
    } else {
      break;
    }
  }
  if (!trace.empty()) attempt([&] { journal()->trace(trace); });
  lock.lock();
  pending().splice(pending().begin(), taken);
}

// The hooks below wrap whatever stood in the table before them.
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

// What we still hold would show in a reference count, or keep an object from going.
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

struct Callback {
  void (*notify)(cl_event, cl_int, void*);
  void* data;
};

void run_callback(cl_event event, cl_int status, void* data) {
  const std::unique_ptr<Callback> callback(static_cast<Callback*>(data));
  const bool was_in_callback = std::exchange(is_in_callback, true);
  callback->notify(event, status, callback->data);
  is_in_callback = was_in_callback;
}

cl_int set_callback(cl_event event, cl_int status, void (*notify)(cl_event, cl_int, void*),
                    void* data) {
  auto* const callback = notify != nullptr ? new (std::nothrow) Callback{notify, data} : nullptr;
  if (callback == nullptr) return inner.clSetEventCallback(event, status, notify, data);
  const cl_int error = inner.clSetEventCallback(event, status, run_callback, callback);
  if (error != CL_SUCCESS) delete callback;
  return error;
}

}  // namespace

void await_launch(size_t slot, const LaunchCall& call, const Sent& sent, bool is_hosts) {
  static const auto process = static_cast<uint32_t>(getpid());
  cl_event event = *call.event;
  if (is_hosts) api.clRetainEvent(event);
  if (sent.first) api.clRetainEvent(sent.first.get());
  Pending entry{{.launch = static_cast<uint32_t>(slot),
                 .process = process,
                 .queue = reinterpret_cast<uintptr_t>(call.queue),
                 .local = sent.local,
                 .enqueued = Clock::now().time_since_epoch()},
                Handle(event),
                Handle(sent.first.get())};
  journal()->add_launch(slot);
  if (const std::lock_guard lock(books()); pending().size() >= most_pending) return;
  if (is_hosts) borrowed.add(event, true);
  add(std::move(entry));
}

void await_capture(std::unique_ptr<Capture> capture, bool is_wanted) noexcept {
  // Out of memory, the capture is leaked: the driver may still be writing to it.
  Capture* const held = capture.release();
  attempt([&] {
    std::list<Pending> node(1);
    node.front() = {.capture = std::unique_ptr<Capture>(held), .is_wanted = is_wanted};
    const std::lock_guard lock(books());
    pending().splice(pending().end(), node);
  });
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
  hook(table.clGetEventInfo, event_info);
  hook(table.clSetEventCallback, set_callback);
}

}  // namespace lwstune
