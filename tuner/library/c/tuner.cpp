// The C interface: a tuner and what it stores.

#include <mutex>
#include <set>

#include "common/names.hpp"
#include "common/opencl/device_info.hpp"
#include "tuner/library/c/support.hpp"

using namespace lwstune;

namespace {

template <class Enum>
const char* word(Enum value) {
  static std::mutex mutex;
  static std::set<std::string> kept;
  const std::lock_guard lock(mutex);
  return kept.emplace(name_of(value)).first->c_str();
}

Options options_of(const lwstune_options* own, const char* shipped_store) {
  const lwstune_options given = own != nullptr ? *own : lwstune_default_options();

  Options options{.level = enum_of(given.level, Level::exhaustive, "level"),
                  .budget = budget_of(given.budget_seconds),
                  .precision = enum_of(given.precision, Precision::fp16, "precision"),
                  .binaries = given.binaries != 0,
                  .split = given.split != 0,
                  .nearest = given.nearest != 0,
                  .trust = given.trust != 0,
                  .use_service = given.use_service != 0};
  if (given.store != nullptr) options.store = given.store;
  if (shipped_store != nullptr) options.shipped_store = shipped_store;
  if (given.log != nullptr) {
    options.log = [given](Severity severity, std::string_view message) {
      given.log(severity == Severity::warning ? 1 : 0, std::string(message).c_str(),
                given.log_data);
    };
  }
  return options;
}

}  // namespace

lwstune_options lwstune_default_options() {
  const Options usual;
  return {nullptr,
          static_cast<int>(usual.level),
          ratio(usual.budget, std::chrono::seconds(1)),
          static_cast<int>(usual.precision),
          usual.binaries,
          usual.split,
          usual.nearest,
          usual.trust,
          usual.use_service,
          nullptr,
          nullptr};
}

lwstune_status lwstune_create_with_shipped(cl_context context, cl_device_id device,
                                           const lwstune_options* options,
                                           const char* shipped_store, lwstune_tuner** tuner) {
  return guarded({tuner}, [&] {
    *tuner = new lwstune_tuner(context, device, options_of(options, shipped_store));
  });
}

lwstune_status lwstune_create(cl_context context, cl_device_id device,
                              const lwstune_options* options, lwstune_tuner** tuner) {
  return lwstune_create_with_shipped(context, device, options, nullptr, tuner);
}

lwstune_status lwstune_create_for_queue(cl_command_queue queue, const lwstune_options* options,
                                        const char* shipped_store, lwstune_tuner** tuner) {
  return guarded({queue, tuner},
                 [&] { *tuner = new lwstune_tuner(queue, options_of(options, shipped_store)); });
}

lwstune_status lwstune_attach(const lwstune_options* options, const char* shipped_store,
                              int specialize) {
  return guarded({}, [&] {
    const Options own = options_of(options, shipped_store);
    attach({own.store, own.shipped_store, own.level, own.budget, specialize != 0, own.use_service,
            own.log});
  });
}

lwstune_status lwstune_tune_now() {
  return guarded({}, [] { tune_now(); });
}

void lwstune_destroy(lwstune_tuner* tuner) {
  delete tuner;
}

lwstune_status lwstune_set_specialize(lwstune_tuner* tuner, int specialize) {
  return guarded({tuner}, [&] { tuner->set_specialize(specialize != 0); });
}

lwstune_status lwstune_get_device(lwstune_tuner* tuner, lwstune_device_info* device) {
  return guarded({tuner, device}, [&] {
    const DeviceInfo& own = tuner->device();

    *device = {own.id.c_str(),
               own.name.c_str(),
               own.driver.c_str(),
               word(own.family),
               word(own.mali),
               word(own.tier),
               own.adreno_generation,
               own.compute_units,
               own.max_group,
               own.preferred_multiple,
               to_c(own.max_axes),
               to_c(own.max_image),
               own.memory_bytes,
               own.max_allocation_bytes,
               own.local_memory_bytes,
               own.cache_bytes,
               own.is_gpu,
               own.has_fp16,
               own.has_int8_dot,
               own.has_sub_groups,
               own.has_svm,
               own.has_non_uniform_groups,
               own.has_queue_priorities,
               own.prefers_images};
  });
}

lwstune_status lwstune_get_precision(lwstune_tuner* tuner, int* precision) {
  return guarded({tuner, precision}, [&] { *precision = static_cast<int>(tuner->precision()); });
}

lwstune_status lwstune_get_activity(lwstune_tuner* tuner, lwstune_activity* activity) {
  return guarded({tuner, activity}, [&] {
    const auto [from_source, from_binary, swept, handed] = tuner->activity();
    *activity = {from_source, from_binary, swept, handed};
  });
}

lwstune_status lwstune_set_record(lwstune_tuner* tuner, const char* name, const void* bytes,
                                  size_t size) {
  return guarded({tuner, name, bytes}, [&] {
    tuner->set_record(name, {static_cast<const char*>(bytes), size});
  });
}

lwstune_status lwstune_get_record(lwstune_tuner* tuner, const char* name, void** bytes,
                                  size_t* size) {
  return guarded({tuner, name, bytes, size}, [&] {
    const std::optional<std::string> found = tuner->record(name);
    if (found) *bytes = copy_for_caller(found->data(), *size = found->size());
    return found.has_value();
  });
}

lwstune_status lwstune_set_integer(lwstune_tuner* tuner, const char* name, int64_t value) {
  return guarded({tuner, name}, [&] { tuner->set_integer(name, value); });
}

lwstune_status lwstune_get_integer(lwstune_tuner* tuner, const char* name, int64_t* value) {
  return guarded({tuner, name, value}, [&] {
    const std::optional<int64_t> found = tuner->integer(name);
    if (found) *value = *found;
    return found.has_value();
  });
}

lwstune_status lwstune_flush(lwstune_tuner* tuner) {
  return guarded({tuner}, [&] { tuner->flush(); });
}

lwstune_status lwstune_save(lwstune_tuner* tuner, void** bytes, size_t* size) {
  return guarded({tuner, bytes, size}, [&] {
    const std::vector<unsigned char> saved = tuner->save();
    *bytes = copy_for_caller(saved.data(), *size = saved.size());
  });
}

lwstune_status lwstune_load(lwstune_tuner* tuner, const void* bytes, size_t size) {
  return guarded({tuner, bytes}, [&] {
    tuner->load({static_cast<const unsigned char*>(bytes), size});
  });
}
