#pragma once

#include "core/workload.hpp"
#include "runtime/opencl.hpp"

namespace lwstune {

// What came of a launch that may have gone out in pieces.
struct Sent {
  cl_int error = CL_SUCCESS;
  Size local;                // The size that was used.
  bool was_refused = false;  // The driver would not take the size that was wanted.
  bool has_begun = false;    // Part of the range is enqueued, whatever became of the rest.
  Handle<cl_event> first;    // Of the first of several pieces, if the call asked for an event.
};

// The parameters of clEnqueueNDRangeKernel.
struct LaunchCall {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_uint dims;
  const size_t* offset;
  const size_t* global;
  const size_t* local;
  cl_uint wait_count;
  const cl_event* waits;
  cl_event* event;

  Shape shape() const { return {{dims, global}, {dims, local}, is_offset({dims, offset})}; }
  cl_int send() const {
    return api.clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, local, wait_count, waits,
                                      event);
  }

  Sent send_as_is() const { return {send(), {dims, local}}; }

  // With another local size, to a multiple of which the range is raised if `fit` says so.
  Sent send_at(const Size& size, Fit fit = Fit::exact) const {
    const Size range = fit == Fit::round_up ? round_up({dims, global}, size) : Size{};
    LaunchCall call = *this;
    call.local = size.data();
    if (!range.is_null()) call.global = range.data();
    const cl_int error = call.send();
    return {error, size, error != CL_SUCCESS};
  }
  // In pieces that the wait list gates. The call's event is that of the last piece to run.
  Sent send_split(const Size& size, bool is_out_of_order) const;

  // Makes the original call in place of one that was refused whole.
  Sent or_as_is(Sent tried) const {
    if (tried.error == CL_SUCCESS || tried.has_begun) return tried;
    return {send(), {dims, local}, true};
  }
};

}  // namespace lwstune
