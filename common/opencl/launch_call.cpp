#include "common/opencl/launch_call.hpp"
#include <atomic>

#include "common/opencl/extensions.hpp"

namespace lwstune {

cl_int set_batch_modifier(cl_kernel kernel, int32_t batch) {
  return api.clSetKernelExecInfo != nullptr
             ? api.clSetKernelExecInfo(kernel, arm::batch_modifier, sizeof batch, &batch)
             : CL_INVALID_OPERATION;
}

Sent LaunchCall::send_lowered(const Candidate& candidate) const {
  if (!candidate.batch) return send_ranges(candidate);
  // Threads may enqueue one kernel at once, but not change its settings at once.
  static constinit std::atomic_flag is_setting;
  if (is_setting.test_and_set(std::memory_order_acquire)) return send_ranges(candidate);
  const cl_int error = set_batch_modifier(kernel, *candidate.batch);
  Sent sent = error == CL_SUCCESS ? send_ranges(candidate) : Sent{error, candidate.local, true};
  set_batch_modifier(kernel, own_batch);
  is_setting.clear(std::memory_order_release);
  return sent;
}

Sent LaunchCall::send_ranges(const Candidate& candidate) const {
  const Lowered lowered = lower(range(), candidate);
  if (lowered.range_count() > 1) return send_pieces(lowered, candidate.local);
  const cl_int error = send_range(lowered.whole());
  return {error, candidate.local, error != CL_SUCCESS};
}

Sent LaunchCall::send_pieces(const Lowered& lowered, const Size& size) const {
  cl_command_queue_properties properties = 0;
  api.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, nullptr);
  const bool is_out_of_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  const bool is_timed = event != nullptr && (properties & CL_QUEUE_PROFILING_ENABLE) != 0;

  Sent sent{.local = size};
  Handle<cl_event> latest;
  for (unsigned index = 0; index < lowered.range_count(); ++index) {
    const bool is_first = index == 0;
    NDRange piece = lowered.range(index);
    cl_event before = latest ? latest.get() : sent.first.get();
    Handle<cl_event> made;
    LaunchCall call = *this;
    if (index + 1 < lowered.range_count())
      call.event = is_out_of_order || (is_first && is_timed) ? made.out() : nullptr;
    if (is_out_of_order && !is_first) {
      call.wait_count = 1;
      call.waits = &before;
    }
    sent.error = call.send_range(piece);
    // Once a piece is enqueued, falling back to the original call would run work-items twice. So a
    // later piece that fails is retried with a NULL local work size, then with all ones.
    for (const Size& other : {Size{}, Size(dims, Size{1, 1, 1}.data())}) {
      if (sent.error == CL_SUCCESS) break;
      sent.was_refused = true;
      piece.local = other;
      if (!is_first) sent.error = call.send_range(piece);
    }
    if (sent.error != CL_SUCCESS) break;
    sent.has_begun = true;
    (is_first ? sent.first : latest) = std::move(made);
  }
  if (!is_timed) sent.first = {};
  return sent;
}

}  // namespace lwstune
