// The host gets only the last piece's event of a split launch. These hooks make that event's
// profiling times cover all the pieces.
#include "interceptor/apply/apply.hpp"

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

}  // namespace

void hook_split_events(Table& table) {
  hook(table.clGetEventProfilingInfo, profiling_info);
  hook(table.clRetainEvent, on_retain<&Table::clRetainEvent, first_pieces>);
  hook(table.clReleaseEvent, on_release<&Table::clReleaseEvent, first_pieces>);
}

}  // namespace lwstune
