#include "tuner/library/recorders.hpp"

#include <span>

#include <dlfcn.h>

#include "common/opencl/devices.hpp"
#include "common/opencl/extensions.hpp"

namespace lwstune {
namespace {

// Qualcomm's driver may only export its functions.
template <class Function>
Function* function_of(cl_device_id device, const char* name) {
  void* function = api.clGetExtensionFunctionAddressForPlatform(
      info<cl_platform_id>(api.clGetDeviceInfo, device, CL_DEVICE_PLATFORM), name);
  if (function == nullptr)
    function = dlsym(dlopen(opencl_library_path().c_str(), RTLD_NOW | RTLD_NOLOAD), name);
  if (function == nullptr) fail("the driver lacks {}", name);
  return reinterpret_cast<Function*>(function);
}

using Owned = std::unique_ptr<RecordingObject, OnRecording*>;

class CommandBuffer : public Recorder {
 public:
  CommandBuffer(cl_device_id device, cl_command_queue queue,
                const std::vector<PlainLaunch>& launches)
      : buffer_(nullptr, function_of<OnRecording>(device, "clReleaseCommandBufferKHR")),
        enqueue_(function_of<khr::EnqueueBuffer>(device, "clEnqueueCommandBufferKHR")) {
    const std::array<cl_ulong, 3> reusable{khr::buffer_flags, khr::simultaneous_use};
    cl_int error = CL_SUCCESS;
    for (const cl_ulong* properties : {reusable.data(), static_cast<const cl_ulong*>(nullptr)}) {
      if (!buffer_)
        buffer_.reset(function_of<khr::CreateBuffer>(device, "clCreateCommandBufferKHR")(
            1, &queue, properties, &error));
    }
    check(error, "create a command buffer");
    auto* const add = function_of<khr::RecordLaunch>(device, "clCommandNDRangeKernelKHR");
    // Early versions keep no order without synchronization points.
    std::optional<cl_uint> earlier;
    for (const auto& [kernel, range] : launches) {
      cl_uint own = 0;
      check(add(buffer_.get(), nullptr, nullptr, kernel, range.global.dims(), range.offset.data(),
                range.global.data(), range.local.data(), earlier ? 1 : 0,
                earlier ? &*earlier : nullptr, &own, nullptr),
            "record a launch");
      earlier = own;
    }
    check(function_of<OnRecording>(device, "clFinalizeCommandBufferKHR")(buffer_.get()),
          "finalize a command buffer");
  }

  Recording::Way way() const override { return Recording::Way::command_buffer; }
  bool replay(cl_uint wait_count, const cl_event* waits, cl_event* event) override {
    return enqueue_(0, nullptr, buffer_.get(), wait_count, waits, event) == CL_SUCCESS;
  }

 private:
  Owned buffer_;
  khr::EnqueueBuffer* enqueue_;
};

class QualcommRecordings : public Recorder {
 public:
  QualcommRecordings(cl_context context, cl_device_id device, cl_command_queue queue,
                     std::span<const PlainLaunch> launches)
      : queue_(queue),
        recordable_(create("create a recordable queue", api.clCreateCommandQueue, context, device,
                           qcom::recordable_queue)),
        enqueue_(function_of<qcom::EnqueueRecording>(device, "clEnqueueRecordingQCOM")) {
    const size_t most =
        std::max(1U, info<cl_uint>(api.clGetDeviceInfo, device, qcom::most_dispatches));
    auto* const release = function_of<OnRecording>(device, "clReleaseRecordingQCOM");
    for (size_t start = 0; start < launches.size(); start += most) {
      cl_int error = CL_SUCCESS;
      const Owned& recording = recordings_.emplace_back(
          function_of<qcom::NewRecording>(device, "clNewRecordingQCOM")(recordable_.get(), &error),
          release);
      check(error, "start a recording");
      for (const auto& [kernel, range] :
           launches.subspan(start, std::min(most, launches.size() - start)))
        check(api.clEnqueueNDRangeKernel(recordable_.get(), kernel, range.global.dims(),
                                         range.offset.data(), range.global.data(),
                                         range.local.data(), 0, nullptr, nullptr),
              "record a launch");
      check(function_of<OnRecording>(device, "clEndRecordingQCOM")(recording.get()),
            "end a recording");
    }
  }

  Recording::Way way() const override { return Recording::Way::qualcomm; }
  bool replay(cl_uint wait_count, const cl_event* waits, cl_event* event) override {
    for (const Owned& recording : recordings_) {
      const cl_int error =
          enqueue_(queue_, recording.get(), 0, nullptr, 0, nullptr, 0, nullptr, 0, nullptr,
                   wait_count, waits, &recording == &recordings_.back() ? event : nullptr);
      if (error != CL_SUCCESS && &recording == recordings_.data()) return false;
      check(error, "replay a recording");
    }
    return true;
  }

 private:
  cl_command_queue queue_;
  Handle<cl_command_queue> recordable_;
  qcom::EnqueueRecording* enqueue_;
  std::vector<Owned> recordings_;
};

}  // namespace

std::unique_ptr<Recorder> record(cl_context context, cl_device_id device, cl_command_queue queue,
                                 const std::vector<PlainLaunch>& launches) try {
  if (has_extension(device, "cl_qcom_recordable_queues"))
    return std::make_unique<QualcommRecordings>(context, device, queue, launches);
  if (has_extension(device, "cl_khr_command_buffer"))
    return std::make_unique<CommandBuffer>(device, queue, launches);
  return nullptr;
} catch (const Error&) {
  return nullptr;
}

}  // namespace lwstune
