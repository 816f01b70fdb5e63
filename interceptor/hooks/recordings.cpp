#include "interceptor/hooks/recordings.hpp"

#include <algorithm>
#include <numeric>

#include "interceptor/apply/queue_gate.hpp"
#include "interceptor/hooks/extensions.hpp"
#include "interceptor/hooks/recorded_launches.hpp"

namespace lwstune {
namespace {

constinit HandleTable<std::unique_ptr<RecordedLaunches>> recordings;

RecordedLaunches* launches_of(RecordingHandle recording) {
  const auto* found = recordings.find(recording);
  return found != nullptr ? found->get() : nullptr;
}

RecordingHandle noted(RecordingHandle recording, cl_command_queue queue) {
  if (recording != nullptr)
    attempt([&] { recordings.add(recording, std::make_unique<RecordedLaunches>(queue)); });
  return recording;
}

cl_int on_retain_recording(OnRecording* real, RecordingHandle recording) {
  const cl_int error = real(recording);
  if (error == CL_SUCCESS) recordings.retain(recording);
  return error;
}

cl_int on_release_recording(OnRecording* real, RecordingHandle recording) {
  recordings.release(recording);
  return real(recording);
}

RecordingHandle on_create_buffer(khr::CreateBuffer* real, cl_uint count,
                                 const cl_command_queue* list, const cl_ulong* properties,
                                 cl_int* error) {
  return noted(real(count, list, properties, error),
               count == 1 && list != nullptr ? *list : nullptr);
}

// Without a list of the fields that may be updated, all may.
bool may_update_range(const cl_ulong* properties) {
  for (; properties != nullptr && *properties != 0; properties += 2) {
    if (*properties == khr::updatable_fields) return (properties[1] & khr::range_fields) != 0;
  }
  return true;
}

cl_int on_record_launch(khr::RecordLaunch* real, RecordingHandle buffer, cl_command_queue queue,
                        const cl_ulong* properties, cl_kernel kernel, cl_uint dims,
                        const size_t* offset, const size_t* global, const size_t* local,
                        cl_uint count, const cl_uint* points, cl_uint* point, void** handle) {
  const auto record = [&](const size_t* size) {
    return real(buffer, queue, properties, kernel, dims, offset, global, size, count, points, point,
                handle);
  };
  RecordedLaunches* launches = launches_of(buffer);
  if (launches == nullptr) return record(local);
  return launches->add({queue, kernel, dims, offset, global, local},
                       handle == nullptr || !may_update_range(properties), std::ref(record));
}

cl_int on_enqueue_buffer(khr::EnqueueBuffer* real, cl_uint count, cl_command_queue* list,
                         RecordingHandle buffer, cl_uint wait_count, const cl_event* waits,
                         cl_event* event) {
  RecordedLaunches* launches = launches_of(buffer);
  if (launches == nullptr) return real(count, list, buffer, wait_count, waits, event);
  cl_command_queue queue = count == 1 && list != nullptr ? *list : launches->queue();
  const auto enqueue = [&](cl_uint own_count, const cl_event* own) {
    const QueueGate::Command command(queue);
    return real(count, list, buffer, own_count, own, event);
  };
  return launches->replay(queue, wait_count, waits, std::ref(enqueue));
}

RecordingHandle on_new_recording(qcom::NewRecording* real, cl_command_queue queue, cl_int* error) {
  RecordingHandle recording = noted(real(queue, error), queue);
  if (QueueRecord* record = queues.find(queue); record != nullptr && recording != nullptr)
    record->recording = recording;
  return recording;
}

using Patches = std::span<const qcom::SizePatch>;

// The host's patches of local work sizes, and one more for each resized launch whose global work
// size it patches: the host's own size, or else one that divides.
struct LocalPatches {
  LocalPatches(const RecordedLaunches& launches, Patches global, Patches local)
      : all(local.begin(), local.end()) {
    sizes.reserve(global.size());
    for (const auto& [dispatch, range] : global) {
      if (dispatch >= launches.all().size() || range == nullptr ||
          std::ranges::count(all, dispatch, &qcom::SizePatch::dispatch) > 0)
        continue;
      const RecordedLaunches::Launch& launch = launches.all()[dispatch];
      if (launch.local == launch.range.local) continue;
      Size& size =
          sizes.emplace_back(launch.range.local.is_null() ? launch.local : launch.range.local);
      for (unsigned axis = 0; launch.range.local.is_null() && axis < size.dims(); ++axis)
        size[axis] = std::gcd(size[axis], range[axis]);
      all.push_back({dispatch, size.data()});
    }
  }

  std::vector<qcom::SizePatch> all;
  std::vector<Size> sizes;
};

// `enqueue` gets the local patches and the wait list.
template <class Enqueue>
cl_int replay(cl_command_queue queue, RecordingHandle recording, Patches global, Patches local,
              cl_uint wait_count, const cl_event* waits, const Enqueue& enqueue) {
  RecordedLaunches* launches = launches_of(recording);
  if (launches == nullptr || (global.data() == nullptr && !global.empty()) ||
      (local.data() == nullptr && !local.empty()))
    return enqueue(local, wait_count, waits);
  std::optional<LocalPatches> patches;
  if (!global.empty() && !attempt([&] { patches.emplace(*launches, global, local); }))
    return CL_OUT_OF_HOST_MEMORY;
  const auto send = [&](cl_uint own_count, const cl_event* own) {
    const QueueGate::Command command(queue);
    return enqueue(patches && !patches->all.empty() ? Patches(patches->all) : local, own_count,
                   own);
  };
  return launches->replay(queue, wait_count, waits, std::ref(send));
}

cl_int on_enqueue_recording(qcom::EnqueueRecording* real, cl_command_queue queue,
                            RecordingHandle recording, size_t argument_count,
                            const qcom::ArgumentPatch* arguments, size_t offset_count,
                            const qcom::OffsetPatch* offsets, size_t global_count,
                            const qcom::SizePatch* global, size_t local_count,
                            const qcom::SizePatch* local, cl_uint wait_count, const cl_event* waits,
                            cl_event* event) {
  return replay(queue, recording, {global, global_count}, {local, local_count}, wait_count, waits,
                [&](Patches sizes, cl_uint count, const cl_event* list) {
                  return real(queue, recording, argument_count, arguments, offset_count, offsets,
                              global_count, global, sizes.size(), sizes.data(), count, list, event);
                });
}

cl_int on_enqueue_with_svm(qcom::EnqueueRecordingSvm* real, cl_command_queue queue,
                           RecordingHandle recording, size_t argument_count,
                           const qcom::ArgumentPatch* arguments, size_t svm_count, const void* svm,
                           size_t offset_count, const qcom::OffsetPatch* offsets,
                           size_t global_count, const qcom::SizePatch* global, size_t local_count,
                           const qcom::SizePatch* local, size_t info_count, const void* infos,
                           cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return replay(queue, recording, {global, global_count}, {local, local_count}, wait_count, waits,
                [&](Patches sizes, cl_uint count, const cl_event* list) {
                  return real(queue, recording, argument_count, arguments, svm_count, svm,
                              offset_count, offsets, global_count, global, sizes.size(),
                              sizes.data(), info_count, infos, count, list, event);
                });
}

}  // namespace

void* hooked_recording_function(std::string_view name, void* function) {
  static constexpr std::pair<std::string_view, void* (*)(void*)> hooks[] = {
      {"clCreateCommandBufferKHR", ExtensionHook<on_create_buffer>::over},
      {"clRetainCommandBufferKHR", ExtensionHook<on_retain_recording>::over},
      {"clReleaseCommandBufferKHR", ExtensionHook<on_release_recording>::over},
      {"clCommandNDRangeKernelKHR", ExtensionHook<on_record_launch>::over},
      {"clEnqueueCommandBufferKHR", ExtensionHook<on_enqueue_buffer>::over},
      {"clNewRecordingQCOM", ExtensionHook<on_new_recording>::over},
      {"clRetainRecordingQCOM", ExtensionHook<on_retain_recording>::over},
      {"clReleaseRecordingQCOM", ExtensionHook<on_release_recording>::over},
      {"clEnqueueRecordingQCOM", ExtensionHook<on_enqueue_recording>::over},
      {"clEnqueueRecordingSVMQCOM", ExtensionHook<on_enqueue_with_svm>::over}};
  for (const auto& [own, over] : hooks) {
    if (own == name) return over(function);
  }
  return function;
}

cl_int record_on_queue(const LaunchCall& call, const QueueRecord& queue) {
  const auto record = [&](const size_t* local) {
    LaunchCall own = call;
    own.local = local;
    return own.send();
  };
  // A recording that was started unseen is also replayed unseen, perhaps with another range.
  RecordedLaunches* launches = launches_of(queue.recording);
  return launches != nullptr && launches->queue() == call.queue
             ? launches->add(call, true, std::ref(record))
             : call.send();
}

}  // namespace lwstune
