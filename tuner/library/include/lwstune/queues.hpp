// Contexts and queues with vendors' hints.
#pragma once

#include <lwstune/handles.h>
#include <lwstune/types.hpp>

namespace lwstune {

struct QueueOptions {
  bool profiling = false;
  bool low_priority = false;  // Where the device has cl_khr_priority_hints.
};

enum class Hint : uint8_t { none, high, normal, low };

// Each is left out on a device that does not offer it.
struct Hints {
  Hint performance = Hint::none;  // Qualcomm's, for a context.
  Hint priority = Hint::none;     // Qualcomm's for a context, and Khronos's for a queue.
  // Arm's, for a queue.
  std::optional<bool> kernel_batching{};
  std::optional<bool> deferred_flush{};
  std::optional<uint32_t> compute_units{};
  std::optional<uint32_t> job_slot{};
};

// A context or an in-order queue, which the caller releases.
LWSTUNE_API cl_context make_context(cl_device_id device, const Hints& hints = {});
LWSTUNE_API cl_command_queue make_queue(cl_context context, cl_device_id device,
                                        QueueOptions options = {});
LWSTUNE_API cl_command_queue make_queue(cl_context context, cl_device_id device,
                                        QueueOptions options, const Hints& hints);

#ifdef CL_HPP_
inline cl::Context make_context(const cl::Device& device, const Hints& hints = {}) {
  return cl::Context(make_context(device(), hints));
}
inline cl::CommandQueue make_queue(const cl::Context& context, const cl::Device& device,
                                   QueueOptions options = {}, const Hints& hints = {}) {
  return cl::CommandQueue(make_queue(context(), device(), options, hints));
}
#endif

}  // namespace lwstune
