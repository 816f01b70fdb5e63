// The C interface: kernels and operations.

#include "tuner/library/c/support.hpp"

using namespace lwstune;

struct lwstune_operation : Operation {
  using Operation::Operation;
};

namespace {

std::vector<std::string> texts_of(const char* const* list) {
  std::vector<std::string> texts;
  for (; list != nullptr && *list != nullptr; ++list) texts.emplace_back(*list);
  return texts;
}

Space space_of(const lwstune_spec& given, Words& words) {
  Space space{{},
              texts_of(given.constraints),
              texts_of(given.extents),
              texts_of(given.global),
              texts_of(given.local),
              {},
              from_c(given.tolerance)};
  for (const lwstune_parameter* one = given.parameters; one->name != nullptr; ++one) {
    if ((one->words == nullptr) == (one->values == nullptr))
      fail<UsageError>("{} needs either values or words", one->name);
    if (one->words != nullptr)
      words[one->name] = texts_of(one->words);
    else
      space.parameters.push_back({one->name, {one->values, one->values + one->count}});
  }
  for (const auto* one = given.reference; one != nullptr && one->name != nullptr; ++one)
    space.reference[one->name] = one->value;
  return space;
}

}  // namespace

lwstune_status lwstune_add_spec(lwstune_tuner* tuner, const lwstune_spec* spec) {
  return guarded(
      {tuner, spec, spec != nullptr ? spec->name : nullptr,
       spec != nullptr ? spec->source : nullptr},
      [&] {
        KernelSpec own{.name = spec->name,
                       .source = spec->source,
                       .terms = from_c(spec->terms),
                       .problem = from_c(spec->problem)};
        if (spec->options != nullptr) own.options = spec->options;
        if (spec->function != nullptr) own.function = spec->function;
        if (spec->precision != nullptr)
          own.precision = enum_of(*spec->precision, Precision::fp16, "precision");
        for (const auto* one = spec->tensors; one != nullptr && one->name != nullptr; ++one)
          own.tensors[one->name] = enum_of(one->value, Element::f64, "type");
        for (const auto* one = spec->local_memory; one != nullptr && one->bytes != nullptr; ++one)
          own.local_memory[one->argument] = one->bytes;
        Words words;
        if (spec->parameters != nullptr) own.space = space_of(*spec, words);
        tuner->add(own, words);
      });
}

lwstune_status lwstune_add_file(lwstune_tuner* tuner, const char* path) {
  return guarded({tuner, path}, [&] { tuner->add_file(path); });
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

lwstune_status lwstune_lookup_pick(lwstune_tuner* tuner, const char* name,
                                   const lwstune_range* range, lwstune_pick* pick) {
  return guarded({tuner, name, range, pick}, [&] {
    const std::optional<Pick> found = tuner->lookup(name, from_c(*range));
    if (found) *pick = {to_c(found->local), found->is_split, found->is_predicted};
    return found.has_value();
  });
}

lwstune_status lwstune_get_handle(lwstune_kernel* kernel, cl_kernel* handle) {
  return guarded({kernel, handle}, [&] { *handle = kernel->get(); });
}

lwstune_status lwstune_index_of(lwstune_kernel* kernel, uint32_t position, uint32_t* index) {
  return guarded({kernel, index}, [&] { *index = kernel->index_of(position); });
}

lwstune_status lwstune_get_parameter(lwstune_tuner* tuner, const char* name,
                                     const lwstune_size* problem, const char* parameter,
                                     int64_t* value) {
  return guarded({tuner, name, problem, parameter, value}, [&] {
    const std::optional<Values> values = tuner->parameters(name, from_c(*problem));
    if (values && !values->contains(parameter))
      fail<UsageError>("{} has no parameter {}", name, parameter);
    if (values) *value = values->at(parameter);
    return values.has_value();
  });
}

lwstune_status lwstune_get_defines(lwstune_tuner* tuner, const char* name,
                                   const lwstune_size* problem, char** defines) {
  return guarded({tuner, name, problem, defines}, [&] {
    const std::optional<std::string> text = tuner->defines(name, from_c(*problem));
    if (text) *defines = copy_for_caller(text->data(), text->size());
    return text.has_value();
  });
}

lwstune_status lwstune_get_tiling(lwstune_tuner* tuner, const char* name,
                                  const lwstune_size* problem, lwstune_range* range,
                                  lwstune_kernel** kernel) {
  return guarded({tuner, name, problem, range, kernel}, [&] {
    Tiling tiling = tuner->tiling(name, from_c(*problem));
    *range = {to_c(tiling.range.global), to_c(tiling.range.local), to_c(tiling.range.offset)};
    *kernel = new lwstune_kernel{std::move(tiling.kernel)};
  });
}

lwstune_status lwstune_create_operation(const char* name, const lwstune_tolerance* tolerance,
                                        lwstune_operation** operation) {
  return guarded({name, operation},
                 [&] { *operation = new lwstune_operation(name, from_c(tolerance)); });
}

void lwstune_release_operation(lwstune_operation* operation) {
  delete operation;
}

lwstune_status lwstune_offer(lwstune_operation* operation, const char* alternative,
                             lwstune_kernel* kernel, const lwstune_range* range) {
  return guarded({operation, alternative, kernel, range},
                 [&] { operation->offer(alternative, *kernel, from_c(*range)); });
}

lwstune_status lwstune_add_output(lwstune_operation* operation, cl_mem memory) {
  return guarded({operation}, [&] { operation->output(memory); });
}

lwstune_status lwstune_choose(lwstune_tuner* tuner, cl_command_queue queue,
                              lwstune_operation* operation, char** alternative) {
  return guarded({tuner, operation, alternative}, [&] {
    const std::string name = tuner->choose(queue, *operation);
    *alternative = copy_for_caller(name.data(), name.size());
  });
}

lwstune_status lwstune_enqueue_operation(lwstune_tuner* tuner, cl_command_queue queue,
                                         lwstune_operation* operation, uint32_t wait_count,
                                         const cl_event* waits, cl_event* event) {
  return guarded({tuner, operation},
                 [&] { tuner->enqueue(queue, *operation, waits_of(wait_count, waits), event); });
}
