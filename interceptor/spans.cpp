// A split launch gives the host its last piece's event, which has to tell of the whole.
#include "interceptor/spans.hpp"

#include "interceptor/hooks.hpp"
#include "interceptor/records.hpp"

namespace lwstune {
namespace {

// The first piece's event, for as long as the host holds the last one's.
constinit HandleTable<Handle<cl_event>> beginnings;

cl_int profiling_info(cl_event event, cl_profiling_info name, size_t room, void* value,
                      size_t* size) {
  // The last piece is asked in any case, since nothing may be told before it is complete.
  const cl_int error = api.clGetEventProfilingInfo(event, name, room, value, size);
  const Handle<cl_event>* first = beginnings.find(event);
  if (error != CL_SUCCESS || first == nullptr || name > CL_PROFILING_COMMAND_START) return error;
  return api.clGetEventProfilingInfo(first->get(), name, room, value, size);
}

}  // namespace

void begin_event_at(cl_event event, cl_event first) {
  beginnings.add(event, share(first));
}

void hook_spans(Table& table) {
  hook(table.clGetEventProfilingInfo, profiling_info);
  hook(table.clRetainEvent, on_retain<&Table::clRetainEvent, beginnings>);
  hook(table.clReleaseEvent, on_release<&Table::clReleaseEvent, beginnings>);
}

}  // namespace lwstune
