#include "common/opencl/properties.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "common/opencl/extensions.hpp"

namespace lwstune {
namespace {

constexpr std::array<uint64_t, 2> of_contexts{qcom::performance_hint, qcom::priority_hint};
constexpr std::array<uint64_t, 6> of_queues{CL_QUEUE_PRIORITY_KHR, CL_QUEUE_THROTTLE_KHR,
                                            arm::job_slot,         arm::kernel_batching,
                                            arm::deferred_flush,   arm::compute_unit_limit};

Properties properties_in(const Answer& answer) {
  std::vector<cl_ulong> list(answer.value.size() / sizeof(cl_ulong) + 2);
  std::memcpy(list.data(), answer.value.data(), answer.value.size());
  return lwstune::properties_in(list.data());
}

// Empty if there are none.
template <class Word>
std::vector<Word> list_of(const Properties& properties, std::span<const uint64_t> names) {
  std::vector<Word> list;
  for (const uint64_t name : names) {
    if (properties.contains(name))
      list.insert(list.end(), {static_cast<Word>(name), static_cast<Word>(properties.at(name))});
  }
  return list;
}

}  // namespace

Properties properties_in(const cl_ulong* list) {
  Properties properties;
  for (; list != nullptr && *list != 0; list += 2) {
    if (std::ranges::count(of_contexts, *list) + std::ranges::count(of_queues, *list) > 0)
      properties[*list] = list[1];
  }
  return properties;
}

Properties properties_of(cl_command_queue queue) {
  auto* const context = info<cl_context>(api.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
  Properties properties = properties_in(ask(api.clGetContextInfo, context, CL_CONTEXT_PROPERTIES));
  properties.merge(properties_in(ask(api.clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY)));
  return properties;
}

Handle<cl_context> create_context(cl_device_id device, const Properties& properties) {
  auto list = list_of<cl_context_properties>(properties, of_contexts);
  if (!list.empty()) list.push_back(0);
  return create("create a context", api.clCreateContext, list.empty() ? nullptr : list.data(), 1U,
                &device, nullptr, nullptr);
}

Handle<cl_command_queue> create_queue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties bits,
                                      const Properties& properties) {
  auto list = list_of<cl_queue_properties>(properties, of_queues);
  if (list.empty() || api.clCreateCommandQueueWithProperties == nullptr)
    return create("create a queue", api.clCreateCommandQueue, context, device, bits);
  list.insert(list.end(), {CL_QUEUE_PROPERTIES, bits, 0});
  return create("create a queue", api.clCreateCommandQueueWithProperties, context, device,
                list.data());
}

}  // namespace lwstune
