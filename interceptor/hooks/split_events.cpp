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

}  // namespace

void hook_split_events(Table& table) {
  hook(table.clGetEventProfilingInfo, profiling_info);
  hook(table.clGetEventInfo, event_info);

  hook(table.clRetainEvent, on_retain<&Table::clRetainEvent, first_pieces>);
  hook(table.clReleaseEvent, on_release<&Table::clReleaseEvent, first_pieces>);
}

}  // namespace lwstune
