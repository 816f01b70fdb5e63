// The host gets only the last piece's event of a split launch. These hooks make that event's
// profiling times cover all the pieces.
#include "interceptor/apply/apply.hpp"

#include "common/opencl/events.hpp"
#include "interceptor/hooks/hooks.hpp"
#include "interceptor/hooks/records.hpp"

namespace lwstune {
namespace {

cl_int profiling_info(cl_event event, cl_profiling_info name, size_t room, void* value,
                      size_t* size) {
  // Query the last piece first: no time may be reported until the whole launch is complete.
  const cl_int error = api.clGetEventProfilingInfo(event, name, room, value, size);
  const Handle<cl_event>* first = first_pieces.find(event);
  if (error != CL_SUCCESS || first == nullptr || name > CL_PROFILING_COMMAND_START) return error;
  return api.clGetEventProfilingInfo(first->get(), name, room, value, size);
}

// The launch is under way from the moment that its first piece is.
cl_int event_info(cl_event event, cl_event_info name, size_t room, void* value, size_t* size) {
  const cl_int error = api.clGetEventInfo(event, name, room, value, size);
  const Handle<cl_event>* first =
      name == CL_EVENT_COMMAND_EXECUTION_STATUS ? first_pieces.find(event) : nullptr;
  if (error != CL_SUCCESS || value == nullptr || first == nullptr) return error;
  auto& status = *static_cast<cl_int*>(value);
  status = std::min(status, std::max(status_of(first->get()), CL_RUNNING));
  return error;
}

struct Callback {
  void (*notify)(cl_event, cl_int, void*);
  void* data;
};

void run_callback(cl_event event, cl_int status, void* data) {
  const std::unique_ptr<Callback> callback(static_cast<Callback*>(data));
  callback->notify(event, status, callback->data);
  first_pieces.release(event);
}

// A host may release its event at once and read the timestamps in the callback, so the entry is
// held until then.
cl_int set_callback(cl_event event, cl_int status, void (*notify)(cl_event, cl_int, void*),
                    void* data) {
  auto* const callback = notify != nullptr && first_pieces.find(event) != nullptr
                             ? new (std::nothrow) Callback{notify, data}
                             : nullptr;
  if (callback == nullptr) return api.clSetEventCallback(event, status, notify, data);
  first_pieces.retain(event);
  const cl_int error = api.clSetEventCallback(event, status, run_callback, callback);
  if (error == CL_SUCCESS) return error;
  first_pieces.release(event);
  delete callback;
  return error;
}

}  // namespace

void hook_split_events(Table& table) {
  hook(table.clGetEventProfilingInfo, profiling_info);
  hook(table.clGetEventInfo, event_info);
  hook(table.clSetEventCallback, set_callback);
  hook(table.clRetainEvent, on_retain<&Table::clRetainEvent, first_pieces>);
  hook(table.clReleaseEvent, on_release<&Table::clReleaseEvent, first_pieces>);
}

}  // namespace lwstune
