#pragma once

#include "common/lower.hpp"
#include "common/opencl/opencl.hpp"
#include "common/workload.hpp"

namespace lwstune {

// The outcome of enqueuing a launch, as one NDRange or split into several.
struct Sent {
  cl_int error = CL_SUCCESS;
  Size local;                // The local work size that was passed to the driver.
  bool was_refused = false;  // The driver rejected the candidate's local work size.
  bool has_begun = false;    // A piece of a split is enqueued, even if a later one failed.
  Handle<cl_event> first;    // The first piece's event, if the call's own event is profiled.
  bool is_guarded = false;   // A result with guards chose the candidate,
  bool is_copy = false;      // and that is a specialized copy.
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
  int32_t own_batch =
      0;  // The kernel's batch-size modifier, which is set again after a candidate's.

  NDRange range() const { return {{dims, offset}, {dims, global}, {dims, local}}; }
  Shape shape() const { return {{dims, global}, {dims, local}, is_offset({dims, offset})}; }
  cl_int send() const {
    return api.clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, local, wait_count, waits,
                                      event);
  }

  Sent send_as_is() const { return {send(), {dims, local}}; }
  // Enqueues the candidate's NDRanges in place of the call's own. All of them run after the wait
  // list, and the call's event is that of the last to run.
  Sent send(const Candidate& candidate) const {
    if (!keeps_range(candidate)) return send_lowered(candidate);
    const cl_int error = api.clEnqueueNDRangeKernel(
        queue, kernel, dims, offset, global, candidate.local.data(), wait_count, waits, event);
    return {error, candidate.local, error != CL_SUCCESS};
  }

 private:
  cl_int send_range(const NDRange& range) const {
    return api.clEnqueueNDRangeKernel(queue, kernel, range.global.dims(), range.offset.data(),
                                      range.global.data(), range.local.data(), wait_count, waits,
                                      event);
  }
  Sent send_lowered(const Candidate& candidate) const;
  Sent send_ranges(const Candidate& candidate) const;
  Sent send_pieces(const Lowered& lowered, const Size& size) const;
};

cl_int set_batch_modifier(cl_kernel kernel, int32_t batch);

}  // namespace lwstune
