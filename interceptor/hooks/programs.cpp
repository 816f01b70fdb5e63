// Hooks for creating programs. They record the source, binary or IL that each was created from.

#include "common/opencl/program_id.hpp"
#include "common/text.hpp"
#include "interceptor/hooks/builds.hpp"
#include "interceptor/hooks/hooks.hpp"
#include "interceptor/hooks/records.hpp"
#include "store/spool/journal_timer.hpp"

namespace lwstune {
namespace {

template <class Describe>
cl_program noted(cl_program program, const Describe& describe) {
  if (program != nullptr) attempt([&] { programs.add(program, describe()); });
  return program;
}

cl_program with_source(cl_context context, cl_uint count, const char** strings,
                       const size_t* lengths, cl_int* error) {
  return noted(api.clCreateProgramWithSource(context, count, strings, lengths, error), [&] {
    std::string code;
    for (cl_uint at = 0; at < count; ++at) {
      const bool has_length = lengths != nullptr && lengths[at] != 0;
      code += has_length ? std::string_view(strings[at], lengths[at]) : strings[at];
    }
    return ProgramRecord{{CodeKind::source, std::move(code)}};
  });
}

cl_program with_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                       const size_t* lengths, const unsigned char** binaries, cl_int* status,
                       cl_int* error) {
  cl_program program =
      api.clCreateProgramWithBinary(context, count, devices, lengths, binaries, status, error);
  return noted(program, [&] {
    const auto bytes = [&](cl_uint at) {
      return std::string_view(reinterpret_cast<const char*>(binaries[at]), lengths[at]);
    };
    ProgramRecord record{{CodeKind::binary, std::string(bytes(0))}};
    for (cl_uint at = 1; at < count; ++at) {
      if (bytes(at) == bytes(0)) continue;
      record.spec.code = *record.spec.code + std::string(bytes(at));
      record.skip_reason = Reason::several_devices;
    }
    return record;
  });
}

cl_program with_il(cl_context context, const void* il, size_t length, cl_int* error) {
  return noted(api.clCreateProgramWithIL(context, il, length, error), [&] {
    return ProgramRecord{{CodeKind::il, std::string(static_cast<const char*>(il), length)}};
  });
}

// The record for a built-in program or one that is linked from binaries, whose kernels need no
// clBuildProgram.
ProgramRecord untunable(const Hasher& content, Reason why) {
  return {.skip_reason = why,
          .build = std::make_shared<Build>(
              Build{.ids = KernelIds({content.finish()}), .skip_reason = why})};
}

cl_program with_built_in_kernels(cl_context context, cl_uint count, const cl_device_id* devices,
                                 const char* names, cl_int* error) {
  return noted(api.clCreateProgramWithBuiltInKernels(context, count, devices, names, error),
               [&] { return untunable(Hasher().add(names), Reason::special_program); });
}

// Nothing unless every input is a source that was compiled in one folder, with headers that still
// agree.
std::optional<ProgramSpec> linked_spec(const std::string& options,
                                       std::span<const cl_program> inputs) {
  std::optional<ProgramSpec> spec;
  for (cl_program input : inputs) {
    const ProgramRecord* record = programs.find(input);
    std::unique_lock lock(state_mutex());
    const std::shared_ptr<const Source> unit = record != nullptr ? record->compiled : nullptr;
    lock.unlock();
    if (!unit || identify(unit->spec).id != unit->id ||
        (spec && spec->directory != unit->spec.directory))
      return std::nullopt;
    if (!spec) {
      spec = unit->spec;
      spec->linking->options = options;
      continue;
    }
    spec->linking->others.push_back({unit->spec.code, unit->spec.options});
    for (const auto& [name, text] : unit->spec.linking->headers) {
      if (*spec->linking->headers.try_emplace(name, text).first->second != *text)
        return std::nullopt;
    }
  }
  return contains(options, "-create-library") ? std::nullopt : spec;
}

cl_program link(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                cl_uint input_count, const cl_program* inputs, void (*notify)(cl_program, void*),
                void* data, cl_int* error) {
  const BuildTimer timer(journal());
  cl_program program =
      api.clLinkProgram(context, count, devices, options, input_count, inputs, notify, data, error);
  return noted(program, [&] {
    if (JournalWriter* counts = stats_journal()) counts->count_build(Reason::linked_program);
    if (auto spec = linked_spec(options != nullptr ? options : "", {inputs, input_count}))
      return ProgramRecord{.skip_reason = Reason::linked_program,
                           .build = linked_build(program, std::move(*spec))};
    Hasher content;
    content.add(options != nullptr ? options : "");
    for (cl_uint at = 0; at < input_count; ++at) {
      if (const ProgramRecord* input = programs.find(inputs[at])) content.add(input->spec.code);
    }
    return untunable(content, Reason::linked_program);
  });
}

cl_int specialize(cl_program program, cl_uint id, size_t size, const void* value) {
  const cl_int error = api.clSetProgramSpecializationConstant(program, id, size, value);
  if (ProgramRecord* record = programs.find(program); record != nullptr && error == CL_SUCCESS) {
    record->skip_reason = Reason::special_program;
  }
  return error;
}

}  // namespace

void hook_programs(Table& table) {
  hook(table.clCreateProgramWithSource, with_source);
  hook(table.clCreateProgramWithBinary, with_binary);
  hook(table.clCreateProgramWithIL, with_il);
  hook(table.clCreateProgramWithBuiltInKernels, with_built_in_kernels);
  hook(table.clLinkProgram, link);
  hook(table.clSetProgramSpecializationConstant, specialize);
  hook(table.clRetainProgram, on_retain<&Table::clRetainProgram, programs>);
  hook(table.clReleaseProgram, on_release<&Table::clReleaseProgram, programs>);
}

}  // namespace lwstune
