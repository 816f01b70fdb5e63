// The C interface: contexts, queues and recordings.

#include "tuner/library/c/support.hpp"

using namespace lwstune;

struct lwstune_recording : Recording {
  using Recording::Recording;
};

namespace {

Hints hints_of(const lwstune_hints& given) {
  const auto number = [](const uint32_t* value) {
    return value != nullptr ? std::optional(*value) : std::nullopt;
  };
  const auto flag = [](const uint32_t* value) {
    return value != nullptr ? std::optional(*value != 0) : std::nullopt;
  };
  return {enum_of(given.performance, Hint::low, "hint"),
          enum_of(given.priority, Hint::low, "hint"),
          flag(given.kernel_batching),
          flag(given.deferred_flush),
          number(given.compute_units),
          number(given.job_slot)};
}

}  // namespace

lwstune_status lwstune_make_context(cl_device_id device, const lwstune_hints* hints,
                                    cl_context* context) {
  return guarded({hints, context}, [&] { *context = make_context(device, hints_of(*hints)); });
}

lwstune_status lwstune_make_queue(cl_context context, cl_device_id device, int profiling,
                                  int low_priority, cl_command_queue* queue) {
  return guarded({queue}, [&] {
    *queue = make_queue(context, device, {profiling != 0, low_priority != 0});
  });
}

lwstune_status lwstune_make_queue_with_hints(cl_context context, cl_device_id device, int profiling,
                                             const lwstune_hints* hints, cl_command_queue* queue) {
  return guarded({hints, queue},
                 [&] { *queue = make_queue(context, device, {profiling != 0}, hints_of(*hints)); });
}

lwstune_status lwstune_create_recording(lwstune_tuner* tuner, cl_command_queue queue,
                                        lwstune_recording** recording) {
  return guarded({tuner, recording}, [&] { *recording = new lwstune_recording(*tuner, queue); });
}

void lwstune_release_recording(lwstune_recording* recording) {
  delete recording;
}

lwstune_status lwstune_add_launch(lwstune_recording* recording, lwstune_kernel* kernel,
                                  const lwstune_range* range) {
  return guarded({recording, kernel, range}, [&] { recording->add(*kernel, from_c(*range)); });
}

lwstune_status lwstune_replay(lwstune_recording* recording, uint32_t wait_count,
                              const cl_event* waits, cl_event* event, int* way) {
  return guarded({recording}, [&] {
    recording->replay(waits_of(wait_count, waits), event);
    if (way != nullptr) *way = static_cast<int>(recording->way());
  });
}
