// The C interface: each function checks its pointers, calls the C++ one, and lets no exception out.
#include <lwstune/lwstune.h>

#include <cstdlib>
#include <cstring>
#include <lwstune/lwstune.hpp>

#include <algorithm>
#include "common/units.hpp"

#include "common/opencl/build.hpp"

using namespace lwstune;

struct lwstune_tuner : Tuner {
  using Tuner::Tuner;
};

struct lwstune_kernel : Kernel {};

namespace {

thread_local std::array<char, 16384> last_message;
thread_local int32_t last_code = 0;

lwstune_status failed(lwstune_status status, const char* message, int32_t code = 0) {
  std::snprintf(last_message.data(), last_message.size(), "%s", message);
  last_code = code;
  return status;
}

// Runs `work` and turns exceptions into statuses. If it returns false, the status is NOT_FOUND.
template <class Work>
lwstune_status guarded(std::initializer_list<const void*> required, const Work& work) noexcept try {
  if (std::ranges::count(required, nullptr) > 0) fail<UsageError>("a required pointer is NULL");
  if constexpr (std::is_void_v<decltype(work())>) {
    work();
    return LWSTUNE_OK;
  } else {
    return work() ? LWSTUNE_OK : LWSTUNE_NOT_FOUND;
  }
} catch (const OpenclError& error) {
  return failed(LWSTUNE_OPENCL_ERROR, error.what(), error.code());
} catch (const BuildError& error) {
  return failed(LWSTUNE_BUILD_ERROR, error.what());
} catch (const UsageError& error) {
  return failed(LWSTUNE_INVALID_ARGUMENT, error.what());
} catch (const std::bad_alloc&) {
  return failed(LWSTUNE_OUT_OF_MEMORY, "out of memory");
} catch (const std::exception& error) {
  return failed(LWSTUNE_ERROR, error.what());
}

template <class Enum>
Enum enum_of(int value, Enum last, std::string_view what) {
  if (value < 0 || value > static_cast<int>(last)) fail<UsageError>("{} is not a {}", value, what);
  return static_cast<Enum>(value);
}

Size from_c(const lwstune_size& size) {
  return {size.dims, size.axes};
}
lwstune_size to_c(const Size& size) {
  return {size.dims(), {size[0], size[1], size[2]}};
}

Options from_c(const lwstune_options& given) {
  if (!(given.budget_seconds >= 0)) fail<UsageError>("the budget is negative");
  Options options{.level = enum_of(given.level, Level::exhaustive, "level"),
                  .budget = scaled(std::chrono::seconds(1), std::min(given.budget_seconds, 1e9)),
                  .precision = enum_of(given.precision, Precision::fp16, "precision"),
                  .binaries = given.binaries != 0,
                  .split = given.split != 0,
                  .nearest = given.nearest != 0,
                  .trust = given.trust != 0,
                  .use_service = given.use_service != 0};
  if (given.store != nullptr) options.store = given.store;
  if (given.log != nullptr) {
    options.log = [given](Severity severity, std::string_view message) {
      given.log(severity == Severity::warning ? 1 : 0, std::string(message).c_str(),
                given.log_data);
    };
  }
  return options;
}

Job from_c(const lwstune_job& given) {
  Job job{given.queue,
          {from_c(given.global), from_c(given.local)},
          given.kernel,
          {enum_of(given.fit, Fit::non_uniform, "fit")}};
  for (size_t at = 0; given.candidates != nullptr && at < given.candidate_count; ++at)
    job.terms.candidates.push_back(from_c(given.candidates[at]));
  if (given.run != nullptr) {
    job.run = [&given](const Attempt& attempt) {
      if (const int status =
              given.run(attempt.queue, attempt.local.data(), attempt.enqueue, given.data);
          status != 0)
        fail("the job's callback returned {}", status);
    };
  }
  if (given.reset != nullptr)
    job.reset = [&given](cl_command_queue queue) { given.reset(queue, given.data); };
  return job;
}

}  // namespace

const char* lwstune_error_message() {
  return last_message.data();
}
int32_t lwstune_opencl_error() {
  return last_code;
}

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

lwstune_status lwstune_create(cl_context context, cl_device_id device,
                              const lwstune_options* options, lwstune_tuner** tuner) {
  return guarded({tuner}, [&] {
    *tuner = new lwstune_tuner(context, device, options != nullptr ? from_c(*options) : Options{});
  });
}

void lwstune_destroy(lwstune_tuner* tuner) {
  delete tuner;
}

lwstune_status lwstune_set_specialize(lwstune_tuner* tuner, int specialize) {
  return guarded({tuner}, [&] { tuner->set_specialize(specialize != 0); });
}

lwstune_status lwstune_add(lwstune_tuner* tuner, const char* name, const char* source,
                           const char* options, int fit) {
  return guarded({tuner, name, source}, [&] {
    tuner->add({.name = name,
                .source = source,
                .options = options != nullptr ? options : "",
                .terms = {enum_of(fit, Fit::non_uniform, "fit")}});
  });
}

lwstune_status lwstune_get_kernel(lwstune_tuner* tuner, const char* name, lwstune_kernel** kernel) {
  return guarded({tuner, name, kernel}, [&] { *kernel = new lwstune_kernel{tuner->kernel(name)}; });
}

void lwstune_release_kernel(lwstune_kernel* kernel) {
  delete kernel;
}

lwstune_status lwstune_set_memory(lwstune_kernel* kernel, uint32_t index, cl_mem memory) {
  return guarded({kernel}, [&] { kernel->set(index, memory); });
}

lwstune_status lwstune_set_sampler(lwstune_kernel* kernel, uint32_t index, cl_sampler sampler) {
  return guarded({kernel}, [&] { kernel->set(index, sampler); });
}

lwstune_status lwstune_set_value(lwstune_kernel* kernel, uint32_t index, size_t size,
                                 const void* value) {
  return guarded({kernel}, [&] {
    value != nullptr ? kernel->set_bytes(index, value, size) : kernel->set(index, LocalBytes{size});
  });
}

lwstune_status lwstune_enqueue(lwstune_tuner* tuner, cl_command_queue queue, lwstune_kernel* kernel,
                               uint32_t dims, const size_t* offset, const size_t* global,
                               const size_t* local, uint32_t wait_count, const cl_event* waits,
                               cl_event* event) {
  return guarded({tuner, kernel, global, wait_count == 0 ? static_cast<const void*>(tuner) : waits},
                 [&] {
                   tuner->enqueue(queue, *kernel, {{dims, global}, {dims, local}, {dims, offset}},
                                  {waits, wait_count}, event);
                 });
}

lwstune_status lwstune_lookup(lwstune_tuner* tuner, const char* name, uint32_t dims,
                              const size_t* global, const size_t* local, lwstune_size* best) {
  return guarded({tuner, name, global, best}, [&] {
    const std::optional<Pick> pick = tuner->lookup(name, {{dims, global}, {dims, local}});
    if (pick && !pick->is_split) *best = to_c(pick->local);
    return pick && !pick->is_split;
  });
}

lwstune_status lwstune_tune(lwstune_tuner* tuner, const char* id, const lwstune_job* job,
                            lwstune_size* best) {
  return guarded({tuner, id, job, best}, [&] { *best = to_c(tuner->tune(id, from_c(*job))); });
}

lwstune_status lwstune_lookup_id(lwstune_tuner* tuner, const char* id, lwstune_size* best) {
  return guarded({tuner, id, best}, [&] {
    const std::optional<Size> local = tuner->lookup(id);
    if (local) *best = to_c(*local);
    return local.has_value();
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
    *bytes = std::malloc(saved.size());
    if (*bytes == nullptr) throw std::bad_alloc();
    std::memcpy(*bytes, saved.data(), *size = saved.size());
  });
}

lwstune_status lwstune_load(lwstune_tuner* tuner, const void* bytes, size_t size) {
  return guarded({tuner, bytes}, [&] {
    tuner->load({static_cast<const unsigned char*>(bytes), size});
  });
}

lwstune_status lwstune_make_queue(cl_context context, cl_device_id device, int profiling,
                                  int low_priority, cl_command_queue* queue) {
  return guarded({queue}, [&] {
    *queue = make_queue(context, device, {profiling != 0, low_priority != 0});
  });
}
