#include <lwstune/queues.hpp>

#include "common/opencl/extensions.hpp"
#include "common/opencl/properties.hpp"
#include "tuner/library/tuner_state.hpp"

namespace lwstune {
namespace {

Properties offered(cl_device_id device, const Hints& hints) {
  open_opencl();
  Properties properties;
  const auto add_hint = [&](Hint hint, const char* extension, uint64_t name, uint64_t value) {
    if (hint != Hint::none && has_extension(device, extension)) properties[name] = value;
  };
  const auto priority = static_cast<unsigned>(hints.priority);
  add_hint(hints.performance, "cl_qcom_perf_hint", qcom::performance_hint,
           qcom::performance_hint + static_cast<unsigned>(hints.performance));
  add_hint(hints.priority, "cl_qcom_priority_hint", qcom::priority_hint,
           qcom::priority_hint + priority);
  // Khronos's three levels are bits.
  add_hint(hints.priority, "cl_khr_priority_hints", CL_QUEUE_PRIORITY_KHR, (1U << priority) / 2);

  const cl_bitfield controls = scheduling_controls(device);
  const auto add = [&](bool is_offered, uint64_t name, const auto& value) {
    if (is_offered && value) properties[name] = *value;
  };
  add((controls & arm::has_kernel_batching) != 0, arm::kernel_batching, hints.kernel_batching);
  add((controls & arm::has_deferred_flush) != 0, arm::deferred_flush, hints.deferred_flush);
  add((controls & arm::has_compute_unit_limit) != 0, arm::compute_unit_limit, hints.compute_units);
  add(has_extension(device, "cl_arm_job_slot_selection"), arm::job_slot, hints.job_slot);
  return properties;
}

}  // namespace

cl_context make_context(cl_device_id device, const Hints& hints) {
  return create_context(device, offered(device, hints)).disown();
}

cl_command_queue make_queue(cl_context context, cl_device_id device, QueueOptions options) {
  return make_queue(context, device, options, {});
}

cl_command_queue make_queue(cl_context context, cl_device_id device, QueueOptions options,
                            const Hints& hints) {
  Hints own = hints;
  if (options.low_priority) own.priority = Hint::low;
  return create_queue(context, device, options.profiling ? CL_QUEUE_PROFILING_ENABLE : 0,
                      offered(device, own))
      .disown();
}

}  // namespace lwstune
