// Queue hooks. They record each queue's device and, while timing, enable profiling in a way that
// the host cannot see.

#include <cstring>

#include "common/opencl/answers.hpp"
#include "common/opencl/properties.hpp"
#include "interceptor/hooks/hooks.hpp"
#include "interceptor/hooks/records.hpp"

namespace lwstune {
namespace {

struct HiddenProfiling {
  bool is_hidden = false;
  Answer property_list;  // The host's original CL_QUEUE_PROPERTIES_ARRAY.
};

// Entries are replaced but never removed: the host may query an event after releasing its queue.
constinit HandleTable<HiddenProfiling> hidden_profiling;

bool should_add_profiling(cl_command_queue_properties wanted) {
  return session().times() &&
         (wanted & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE | qcom::recordable_queue)) == 0;
}

cl_command_queue noted(cl_command_queue queue, cl_device_id device,
                       cl_command_queue_properties wanted, const cl_queue_properties* list,
                       HiddenProfiling hidden = {}) {
  if (queue == nullptr) return nullptr;
  attempt([&] {
    if (session().times()) hidden_profiling.add(queue, std::move(hidden));
    queues.add(queue, {&known_device(device), (wanted & qcom::recordable_queue) != 0, nullptr,
                       properties_in(list)});
  });
  return queue;
}

cl_command_queue on_create(cl_context context, cl_device_id device,
                           cl_command_queue_properties wanted, cl_int* error) {
  if (should_add_profiling(wanted)) {
    cl_command_queue queue =
        api.clCreateCommandQueue(context, device, wanted | CL_QUEUE_PROFILING_ENABLE, error);
    if (queue != nullptr) return noted(queue, device, wanted, nullptr, {true});
  }
  return noted(api.clCreateCommandQueue(context, device, wanted, error), device, wanted, nullptr);
}

std::vector<cl_queue_properties> with_profiling(std::vector<cl_queue_properties> list) {
  for (size_t at = 0; at + 1 < list.size(); at += 2) {
    if (list[at] != CL_QUEUE_PROPERTIES) continue;
    list[at + 1] |= CL_QUEUE_PROFILING_ENABLE;
    return list;
  }
  if (list.empty()) list.push_back(0);
  list.insert(list.begin(), {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE});
  return list;
}

cl_command_queue on_create_with(cl_context context, cl_device_id device,
                                const cl_queue_properties* list, cl_int* error) {
  cl_command_queue_properties wanted = 0;
  size_t length = 0;
  for (; list != nullptr && list[length] != 0; length += 2) {
    if (list[length] == CL_QUEUE_PROPERTIES) wanted = list[length + 1];
  }
  if (list != nullptr) ++length;
  cl_command_queue queue = nullptr;
  HiddenProfiling hidden{true};
  if (should_add_profiling(wanted)) {
    attempt([&] {
      hidden.property_list.value.assign(reinterpret_cast<const char*>(list), length * sizeof *list);
      queue = api.clCreateCommandQueueWithProperties(
          context, device, with_profiling({list, list + length}).data(), error);
    });
  }
  if (queue != nullptr) return noted(queue, device, wanted, list, std::move(hidden));
  return noted(api.clCreateCommandQueueWithProperties(context, device, list, error), device, wanted,
               list);
}

const HiddenProfiling* hidden_profiling_of(cl_command_queue queue) {
  const HiddenProfiling* hidden = hidden_profiling.find(queue);
  return hidden != nullptr && hidden->is_hidden ? hidden : nullptr;
}

cl_int queue_info(cl_command_queue queue, cl_command_queue_info name, size_t room, void* value,
                  size_t* size) {
  const HiddenProfiling* hidden = hidden_profiling_of(queue);
  size_t unused = 0;
  if (hidden != nullptr && name == CL_QUEUE_PROPERTIES_ARRAY &&
      api.clGetCommandQueueInfo(queue, name, 0, nullptr, &unused) == CL_SUCCESS) {
    return give(hidden->property_list, room, value, size);
  }
  const cl_int error = api.clGetCommandQueueInfo(queue, name, room, value, size);
  if (hidden != nullptr && name == CL_QUEUE_PROPERTIES && error == CL_SUCCESS && value != nullptr) {
    *static_cast<cl_command_queue_properties*>(value) &= ~cl_ulong{CL_QUEUE_PROFILING_ENABLE};
  }
  return error;
}

decltype(Table::clGetEventProfilingInfo) inner_profiling_info;

cl_int profiling_info(cl_event event, cl_profiling_info name, size_t room, void* value,
                      size_t* size) {
  cl_command_queue queue = nullptr;
  api.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, nullptr);
  if (hidden_profiling_of(queue) != nullptr) return CL_PROFILING_INFO_NOT_AVAILABLE;
  return inner_profiling_info(event, name, room, value, size);
}

}  // namespace

void hook_queues(Table& table) {
  hook(table.clCreateCommandQueue, on_create);
  hook(table.clCreateCommandQueueWithProperties, on_create_with);
  hook(table.clRetainCommandQueue, on_retain<&Table::clRetainCommandQueue, queues>);
  hook(table.clReleaseCommandQueue, on_release<&Table::clReleaseCommandQueue, queues>);
  if (!session().times()) return;
  inner_profiling_info = table.clGetEventProfilingInfo;
  hook(table.clGetCommandQueueInfo, queue_info);
  hook(table.clGetEventProfilingInfo, profiling_info);
}

}  // namespace lwstune
