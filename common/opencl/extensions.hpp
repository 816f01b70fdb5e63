// Extensions that the OpenCL headers lack, or declare differently from one version to the next.
#pragma once

#include "common/opencl/cl_headers.hpp"

namespace lwstune {

// A command buffer or a Qualcomm recording.
using RecordingHandle = struct RecordingObject*;
using OnRecording = cl_int(RecordingHandle);

// cl_khr_command_buffer. These have been the same since its version 0.9.0.
namespace khr {
constexpr cl_ulong buffer_flags = 0x1293;
constexpr cl_ulong simultaneous_use = 1;
constexpr cl_ulong updatable_fields = 0x12B1;
constexpr cl_ulong range_fields = 7;  // The offset, the global and the local work size.

using CreateBuffer = RecordingHandle(cl_uint, const cl_command_queue*, const cl_ulong*, cl_int*);
using RecordLaunch = cl_int(RecordingHandle, cl_command_queue, const cl_ulong*, cl_kernel, cl_uint,
                            const size_t*, const size_t*, const size_t*, cl_uint, const cl_uint*,
                            cl_uint*, void**);
using EnqueueBuffer = cl_int(cl_uint, cl_command_queue*, RecordingHandle, cl_uint, const cl_event*,
                             cl_event*);
}  // namespace khr

// cl_qcom_recordable_queues, cl_qcom_perf_hint and cl_qcom_priority_hint.
namespace qcom {
constexpr cl_command_queue_properties recordable_queue = 1 << 30;
constexpr cl_device_info most_dispatches = 0x41DE;
// Context properties. The values for high, normal and low are the three numbers after each.
constexpr cl_uint performance_hint = 0x40C2;
constexpr cl_uint priority_hint = 0x40C9;

struct ArgumentPatch {
  cl_uint dispatch;
  cl_uint index;
  size_t size;
  const void* value;
};
struct OffsetPatch {
  cl_uint dispatch;
  size_t offset[3];
};
struct SizePatch {
  cl_uint dispatch;
  const size_t* size;
};

using NewRecording = RecordingHandle(cl_command_queue, cl_int*);
// The two lists of sizes are the global and the local ones.
using EnqueueRecording = cl_int(cl_command_queue, RecordingHandle, size_t, const ArgumentPatch*,
                                size_t, const OffsetPatch*, size_t, const SizePatch*, size_t,
                                const SizePatch*, cl_uint, const cl_event*, cl_event*);
using EnqueueRecordingSvm = cl_int(cl_command_queue, RecordingHandle, size_t, const ArgumentPatch*,
                                   size_t, const void*, size_t, const OffsetPatch*, size_t,
                                   const SizePatch*, size_t, const SizePatch*, size_t, const void*,
                                   cl_uint, const cl_event*, cl_event*);
using SetHint = cl_int(cl_context, cl_uint);
}  // namespace qcom

// cl_arm_scheduling_controls and cl_arm_job_slot_selection.
namespace arm {
constexpr cl_device_info scheduling_controls = 0x41E4;
constexpr cl_bitfield has_kernel_batching = 1 << 0;
constexpr cl_bitfield has_batch_modifier = 1 << 2;
constexpr cl_bitfield has_deferred_flush = 1 << 3;
constexpr cl_bitfield has_compute_unit_limit = 1 << 7;

// For clSetKernelExecInfo.
constexpr cl_uint batch_size = 0x41E5;
constexpr cl_uint batch_modifier = 0x41E6;
constexpr cl_uint warp_limit = 0x41E8;

// Queue properties.
constexpr cl_uint job_slot = 0x41E1;
constexpr cl_uint kernel_batching = 0x41E7;
constexpr cl_uint deferred_flush = 0x41EC;
constexpr cl_uint compute_unit_limit = 0x41F3;
}  // namespace arm

}  // namespace lwstune
