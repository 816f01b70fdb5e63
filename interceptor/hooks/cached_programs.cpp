// Query hooks that make a program served from a stored binary look as if it was built from source.
// They also note binaries that the host reads back for a cache of its own.

#include "interceptor/hooks/cached_programs.hpp"

#include "common/opencl/answers.hpp"
#include "common/opencl/build.hpp"
#include "common/source_text.hpp"
#include "interceptor/apply/hidden_programs.hpp"
#include "interceptor/hooks/hooks.hpp"
#include "interceptor/hooks/stores.hpp"
#include "store/spool/journal_timer.hpp"

namespace lwstune {
namespace {

// Records the source of each binary that the host reads back, so that a program later created from
// that binary is recognized.
void note_aliases(cl_program program, const Build& build, unsigned char* const* binaries) {
  const auto sizes = info_list<size_t>(api.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  const HostStores stores;
  for (size_t at = 0; at < sizes.size(); ++at) {
    if (binaries[at] == nullptr || sizes[at] == 0) continue;
    const std::string name = digest({reinterpret_cast<const char*>(binaries[at]), sizes[at]});
    if (source_of(stores, name)) continue;
    const Alias alias{name, {build.id(), *build.spec}};
    try {
      capturer().publish(alias);
    } catch (const Error&) {
      if (session().captures()) throw;
      add_users_alias(alias);
    }
  }
}

// The count that the host expects: both programs' references, less the one we hold on each.
cl_uint reference_count(const CachedProgram& cached) {
  cl_uint total = 0;
  for (cl_program program : {cached.program.get(), cached.host_program.get()}) {
    total += info<cl_uint>(api.clGetProgramInfo, program, CL_PROGRAM_REFERENCE_COUNT) - 1;
  }
  return total;
}

cl_int program_info(cl_program program, cl_program_info name, size_t room, void* value,
                    size_t* size) {
  // PoCL compiles every kernel when it is first asked for a binary.
  const BuildTimer timer(name == CL_PROGRAM_BINARY_SIZES || name == CL_PROGRAM_BINARIES ? journal()
                                                                                        : nullptr);
  const auto build = build_of(program);
  const CachedProgram* cached = build ? build->cached.get() : nullptr;
  cl_uint count = 0;
  if (cached != nullptr && name == CL_PROGRAM_REFERENCE_COUNT &&
      attempt([&] { count = reference_count(*cached); })) {
    return give(count, room, value, size);
  }
  const bool is_about_origin = name == CL_PROGRAM_SOURCE || name == CL_PROGRAM_IL;
  cl_program asked = cached != nullptr && !is_about_origin ? cached->program.get() : program;
  const cl_int error = api.clGetProgramInfo(asked, name, room, value, size);
  if (error == CL_SUCCESS && name == CL_PROGRAM_BINARIES && value != nullptr && build &&
      build->skip_reason == Reason::none && build->spec->kind == CodeKind::source) {
    attempt([&] { note_aliases(asked, *build, static_cast<unsigned char**>(value)); });
  }
  return error;
}

// The query result that was stored with the binary, or null if there is none.
template <class Question>
const Answer* recorded(const CachedProgram& cached, const Question& question) {
  const Answer* answer = nullptr;
  attempt([&] {
    const auto found = cached.answers.find(question());
    if (found != cached.answers.end()) answer = &found->second;
  });
  return answer;
}

cl_int build_info(cl_program program, cl_device_id device, cl_program_build_info name, size_t room,
                  void* value, size_t* size) {
  const auto build = build_of(program);
  if (build && build->cached) {
    program = build->cached->program.get();
    size_t unused = 0;
    const Answer* answer = recorded(*build->cached, [&] { return build_question(name); });
    if (answer != nullptr && api.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, 0,
                                                       nullptr, &unused) == CL_SUCCESS) {
      return give(*answer, room, value, size);
    }
  }
  return api.clGetProgramBuildInfo(program, device, name, room, value, size);
}

const CachedProgram* cached_program_of(cl_kernel kernel) {
  const KernelRecord* record = kernels.find(kernel);
  return record != nullptr && record->build ? record->build->cached.get() : nullptr;
}

std::string name_of_kernel(cl_kernel kernel) {
  return info_text(api.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
}

cl_int kernel_info(cl_kernel kernel, cl_kernel_info name, size_t room, void* value, size_t* size) {
  if (const CachedProgram* cached = cached_program_of(kernel)) {
    if (name == CL_KERNEL_PROGRAM) return give(cached->host_program.get(), room, value, size);
    const auto question = [&] { return kernel_question(name_of_kernel(kernel), name); };
    const Answer* answer = name == CL_KERNEL_ATTRIBUTES ? recorded(*cached, question) : nullptr;
    if (answer != nullptr) return give(*answer, room, value, size);
  }
  return api.clGetKernelInfo(kernel, name, room, value, size);
}

cl_int argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room,
                     void* value, size_t* size) {
  const CachedProgram* cached = cached_program_of(kernel);
  if (cached == nullptr) return api.clGetKernelArgInfo(kernel, index, name, room, value, size);
  const auto answer_to = [&](cl_uint argument, cl_kernel_arg_info what) {
    return recorded(*cached,
                    [&] { return argument_question(name_of_kernel(kernel), argument, what); });
  };
  if (const Answer* answer = answer_to(index, name)) return give(*answer, room, value, size);
  const cl_int error = api.clGetKernelArgInfo(kernel, index, name, room, value, size);
  if (error != CL_KERNEL_ARG_INFO_NOT_AVAILABLE) return error;
  const Answer* refusal = answer_to(index, no_such_name);
  if (refusal == nullptr) refusal = answer_to(no_such_argument, CL_KERNEL_ARG_NAME);
  return refusal != nullptr && refusal->error != CL_SUCCESS ? refusal->error : error;
}

// The context references that our cached programs add. Only some drivers count programs, so a
// throwaway program tests whether this one does.
cl_uint references_of_cached_programs(cl_context context) {
  const auto cached_programs = static_cast<cl_uint>(hidden_programs_in(context));
  if (cached_programs == 0) return 0;
  const auto count = [&] {
    return info<cl_uint>(api.clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT);
  };
  const cl_uint before = count();
  const char* text = ";";
  const auto probe =
      create("load a source", api.clCreateProgramWithSource, context, 1U, &text, nullptr);
  return count() > before ? cached_programs : 0;
}

cl_int context_info(cl_context context, cl_context_info name, size_t room, void* value,
                    size_t* size) {
  const cl_int error = api.clGetContextInfo(context, name, room, value, size);
  if (error == CL_SUCCESS && name == CL_CONTEXT_REFERENCE_COUNT && value != nullptr) {
    attempt([&] { *static_cast<cl_uint*>(value) -= references_of_cached_programs(context); });
  }
  return error;
}

}  // namespace

std::unique_ptr<CachedProgram> load_cached_program(cl_program host_program, cl_device_id device,
                                                   const char* options, Binary& binary) {
  auto cached = std::make_unique<CachedProgram>();
  auto* const context = info<cl_context>(api.clGetProgramInfo, host_program, CL_PROGRAM_CONTEXT);
  try {
    cached->program =
        build(context, device,
              {CodeKind::binary, std::move(binary.bytes), options != nullptr ? options : ""});
  } catch (const Error&) {
    warn("the driver refused a stored binary, which the next lwstune tune will replace");
    return nullptr;
  }
  cached->host_program = share(host_program);
  cached->answers = std::move(binary.answers);
  // The binary may have been built with its headers in other folders.
  if (options != nullptr && !include_folders(options).empty())
    cached->answers[build_question(CL_PROGRAM_BUILD_OPTIONS)].value = std::string(options) + '\0';
  cached->context_hold = count_hidden_program(context);
  return cached;
}

void hook_cached_programs(Table& table) {
  hook(table.clGetProgramInfo, program_info);
  hook(table.clGetProgramBuildInfo, build_info);
  hook(table.clGetKernelInfo, kernel_info);
  hook(table.clGetKernelArgInfo, argument_info);
  hook(table.clGetContextInfo, context_info);
}

}  // namespace lwstune
