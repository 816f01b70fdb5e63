// Arm's and Qualcomm's extensions for the fake driver, with their constants written out afresh.
//   vendor=arm      scheduling controls and non-uniform work-groups
//   batch=N         a launch takes as long again for each step that its modifier is from N
//   vendor=qcom     recordable queues and hints
//   hinted_fast=N   takes the place of `fast` where `is_hinted`
#include <cstring>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "common/lower.hpp"
#include "common/text.hpp"
#include "tests/fake/driver.hpp"

namespace lwstune {
namespace {

constexpr cl_ulong recordable = 1 << 30;
constexpr size_t most_dispatches = 2;

struct Dispatch {
  cl_kernel kernel;
  NDRange range;
};
struct Recorded {
  cl_command_queue queue;
  std::vector<Dispatch> dispatches{};
  bool has_ended = false;
};
struct SizePatch {
  cl_uint dispatch;
  const size_t* size;
};
using List = std::vector<cl_ulong>;

struct State {
  std::recursive_mutex mutex;
  std::map<const void*, List> properties;  // The vendors' own, of contexts and queues.
  std::map<cl_kernel, cl_int> batches;
  std::map<cl_command_queue, Recorded*> recordable_queues;
};
State& state = *new State;
cl_icd_dispatch pocl;
decltype(pocl.clEnqueueNDRangeKernel) timed_launch;

bool is_arm() {
  return rule("vendor") == "arm";
}
bool is_qualcomm() {
  return rule("vendor") == "qcom";
}

cl_int give(const void* bytes, size_t length, size_t room, void* value, size_t* size) {
  if (size != nullptr) *size = length;
  if (value != nullptr && room < length) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, bytes, length);
  return CL_SUCCESS;
}

cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void* value,
                   size_t* size) {
  const cl_ulong controls = 0xfd;
  const cl_uint most = most_dispatches;
  const std::string_view extensions =
      is_arm() ? "cl_arm_scheduling_controls cl_arm_non_uniform_work_group_size"
               : "cl_qcom_recordable_queues cl_qcom_perf_hint cl_qcom_priority_hint";
  if (name == CL_DEVICE_EXTENSIONS && (is_arm() || is_qualcomm()))
    return give(extensions.data(), extensions.size() + 1, room, value, size);
  if (name == 0x41E4 && is_arm()) return give(&controls, sizeof controls, room, value, size);
  if (name == 0x41DE && is_qualcomm()) return give(&most, sizeof most, room, value, size);
  return pocl.clGetDeviceInfo(device, name, room, value, size);
}

cl_int set_info(cl_kernel kernel, cl_uint name, size_t size, const void* value) {
  if (name != 0x41E6 || !is_arm()) return pocl.clSetKernelExecInfo(kernel, name, size, value);
  if (size != sizeof(cl_int) || std::abs(*static_cast<const cl_int*>(value)) > 31)
    return CL_INVALID_VALUE;
  const std::lock_guard lock(state.mutex);
  state.batches[kernel] = *static_cast<const cl_int*>(value);
  return CL_SUCCESS;
}

cl_kernel new_kernel(cl_program program, const char* name, cl_int* error) {
  cl_kernel kernel = pocl.clCreateKernel(program, name, error);
  const std::lock_guard lock(state.mutex);
  state.batches.erase(kernel);
  return kernel;
}

// Smaller last work-groups, for a program in OpenCL C 3.0.
cl_int launch_unevenly(cl_command_queue queue, cl_kernel kernel, cl_uint dims, const size_t* offset,
                       const size_t* global, const size_t* local, cl_uint count,
                       const cl_event* waits, cl_event* event) {
  std::string options(4096, '\0');
  if (is_arm() && local != nullptr) {
    cl_program program = nullptr;
    cl_device_id device = nullptr;
    pocl.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr);
    pocl.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
    pocl.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, options.size(),
                               options.data(), nullptr);
  }
  if (!contains(options, "-cl-std=CL3.0"))
    return pocl.clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, local, count, waits,
                                       event);
  const Candidate pieces{{dims, local}, Cover::split};
  const Lowered lowered = lower({{dims, offset}, {dims, global}}, pieces);
  cl_int error = CL_SUCCESS;
  for (unsigned at = 0; at < lowered.range_count() && error == CL_SUCCESS; ++at) {
    const NDRange piece = lowered.range(at);
    error = pocl.clEnqueueNDRangeKernel(queue, kernel, dims, piece.offset.data(),
                                        piece.global.data(), piece.local.data(), count, waits,
                                        at + 1 == lowered.range_count() ? event : nullptr);
  }
  return error;
}

// Parts a list of properties into PoCL's and the vendor's.
template <class Word>
std::pair<std::vector<Word>, List> parted(const Word* list, bool has_vendor, cl_ulong first,
                                          cl_ulong last) {
  std::pair<std::vector<Word>, List> parts;
  for (; list != nullptr && *list != 0; list += 2) {
    const auto name = static_cast<cl_ulong>(*list);
    if (has_vendor && name >= first && name <= last)
      parts.second.insert(parts.second.end(), list, list + 2);
    else
      parts.first.insert(parts.first.end(), list, list + 2);
  }
  parts.first.push_back(0);
  return parts;
}

template <class Object>
Object noted(Object object, List own) {
  const std::lock_guard lock(state.mutex);
  state.properties[object] = std::move(own);
  if constexpr (std::is_same_v<Object, cl_command_queue>) state.recordable_queues.erase(object);
  return object;
}

cl_context new_context(const cl_context_properties* list, cl_uint count,
                       const cl_device_id* devices,
                       void (*notify)(const char*, const void*, size_t, void*), void* data,
                       cl_int* error) {
  const auto [plain, own] = parted(list, is_qualcomm(), 0x40C2, 0x40C9);
  return noted(pocl.clCreateContext(own.empty()        ? list
                                    : plain.size() > 1 ? plain.data()
                                                       : nullptr,
                                    count, devices, notify, data, error),
               own);
}

cl_command_queue new_queue_with(cl_context context, cl_device_id device,
                                const cl_queue_properties* list, cl_int* error) {
  const auto [plain, own] = parted(list, is_arm(), 0x41E1, 0x41F3);
  return noted(pocl.clCreateCommandQueueWithProperties(context, device,
                                                       own.empty() ? list : plain.data(), error),
               own);
}

cl_command_queue new_queue(cl_context context, cl_device_id device,
                           cl_command_queue_properties bits, cl_int* error) {
  const bool is_recordable = is_qualcomm() && bits == recordable;
  cl_command_queue queue =
      noted(pocl.clCreateCommandQueue(context, device, is_recordable ? 0 : bits, error), {});
  const std::lock_guard lock(state.mutex);
  if (is_recordable) state.recordable_queues[queue] = nullptr;
  return queue;
}

List properties_of(const void* object) {
  const std::lock_guard lock(state.mutex);
  return state.properties[object];
}

template <auto Function, cl_uint ListName, class Object>
cl_int info_with_list(Object object, cl_uint name, size_t room, void* value, size_t* size) {
  List own = name == ListName ? properties_of(object) : List{};
  if (own.empty()) return (pocl.*Function)(object, name, room, value, size);
  own.push_back(0);
  return give(own.data(), own.size() * sizeof(cl_ulong), room, value, size);
}

cl_int set_hint(cl_context context, cl_uint hint) {
  noted(context, {0x40C2, hint});
  return CL_SUCCESS;
}

cl_int record_or_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dims,
                        const size_t* offset, const size_t* global, const size_t* local,
                        cl_uint count, const cl_event* waits, cl_event* event) {
  std::unique_lock lock(state.mutex);
  if (!state.recordable_queues.contains(queue)) {
    lock.unlock();
    return timed_launch(queue, kernel, dims, offset, global, local, count, waits, event);
  }
  Recorded* recording = state.recordable_queues[queue];
  if (recording == nullptr || count != 0 || event != nullptr) return CL_INVALID_OPERATION;
  if (recording->dispatches.size() == most_dispatches) return CL_OUT_OF_RESOURCES;
  recording->dispatches.push_back(
      {pocl.clCloneKernel(kernel, nullptr), {{dims, offset}, {dims, global}, {dims, local}}});
  return CL_SUCCESS;
}

Recorded* new_recording(cl_command_queue queue, cl_int* error) {
  const std::lock_guard lock(state.mutex);
  const bool may = state.recordable_queues.contains(queue);
  if (error != nullptr) *error = may ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
  return may ? state.recordable_queues[queue] = new Recorded{queue} : nullptr;
}

cl_int end_recording(Recorded* recording) {
  const std::lock_guard lock(state.mutex);
  recording->has_ended = true;
  state.recordable_queues[recording->queue] = nullptr;
  return CL_SUCCESS;
}

cl_int keep_recording(Recorded* /*recording*/) {
  return CL_SUCCESS;
}

cl_int enqueue_recording(cl_command_queue queue, Recorded* recording, size_t arguments,
                         const void* /*patches*/, size_t offsets, const void* /*patches*/,
                         size_t globals, const SizePatch* global, size_t locals,
                         const SizePatch* local, cl_uint count, const cl_event* waits,
                         cl_event* event) {
  if (!recording->has_ended || arguments + offsets > 0) return CL_INVALID_OPERATION;
  std::vector<Dispatch> all = recording->dispatches;
  const auto patch = [&](std::span<const SizePatch> patches, Size NDRange::*part) {
    for (const auto& [dispatch, size] : patches)
      all.at(dispatch).range.*part = {all.at(dispatch).range.global.dims(), size};
  };
  patch({global, globals}, &NDRange::global);
  patch({local, locals}, &NDRange::local);
  for (const Dispatch& one : all) {
    const NDRange& range = one.range;
    if (const cl_int error = timed_launch(
            queue, one.kernel, range.global.dims(), range.offset.data(), range.global.data(),
            range.local.data(), count, waits, &one == &all.back() ? event : nullptr);
        error != CL_SUCCESS)
      return error;
  }
  return CL_SUCCESS;
}

void* function_named(cl_platform_id platform, const char* name) {
  const std::map<std::string_view, void*> own{
      {"clNewRecordingQCOM", reinterpret_cast<void*>(new_recording)},
      {"clEndRecordingQCOM", reinterpret_cast<void*>(end_recording)},
      {"clReleaseRecordingQCOM", reinterpret_cast<void*>(keep_recording)},
      {"clEnqueueRecordingQCOM", reinterpret_cast<void*>(enqueue_recording)},
      {"clSetPerfHintQCOM", reinterpret_cast<void*>(set_hint)}};
  return is_qualcomm() && own.contains(name)
             ? own.at(name)
             : pocl.clGetExtensionFunctionAddressForPlatform(platform, name);
}

}  // namespace

void add_vendors_extensions(cl_icd_dispatch& table) {
  pocl = table;
  table.clGetDeviceInfo = device_info;
  table.clSetKernelExecInfo = set_info;
  table.clCreateKernel = new_kernel;
  table.clEnqueueNDRangeKernel = launch_unevenly;
  table.clCreateContext = new_context;
  table.clCreateCommandQueue = new_queue;
  table.clCreateCommandQueueWithProperties = new_queue_with;
  table.clGetContextInfo =
      info_with_list<&cl_icd_dispatch::clGetContextInfo, CL_CONTEXT_PROPERTIES>;
  table.clGetCommandQueueInfo =
      info_with_list<&cl_icd_dispatch::clGetCommandQueueInfo, CL_QUEUE_PROPERTIES_ARRAY>;
  table.clGetExtensionFunctionAddressForPlatform = function_named;
}

void add_recordings(cl_icd_dispatch& table) {
  timed_launch = std::exchange(table.clEnqueueNDRangeKernel, record_or_launch);
}

int batch_of(cl_kernel kernel) {
  const std::lock_guard lock(state.mutex);
  return state.batches[kernel];
}

bool is_hinted(cl_command_queue queue) {
  cl_context context = nullptr;
  pocl.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
  return properties_of(context) == List{0x40C2, 0x40C3} ||
         properties_of(queue) == List{0x41E7, CL_FALSE};
}

}  // namespace lwstune
