// The queries by which a host could tell that its program was never built, and the one by which it
// fills a binary cache of its own.

#include "interceptor/serving.hpp"

#include "interceptor/hooks.hpp"
#include "interceptor/shelf.hpp"
#include "runtime/answers.hpp"
#include "runtime/build.hpp"

namespace lwstune {
namespace {

// Each stand-in holds its context's entry, so the entry's use count tells how many there are.
std::weak_ptr<void>& stand_ins_in(cl_context context) {
  static auto& holds = *new std::map<cl_context, std::weak_ptr<void>>;
  std::erase_if(holds, [](const auto& entry) { return entry.second.expired(); });
  return holds[context];
}

void note_aliases(cl_program program, const Build& build, unsigned char* const* binaries) {
  const auto sizes = info_list<size_t>(api.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  const Shelf shelf;
  for (size_t at = 0; at < sizes.size(); ++at) {
    if (binaries[at] == nullptr || sizes[at] == 0) continue;
    const std::string name = digest({reinterpret_cast<const char*>(binaries[at]), sizes[at]});
    if (shelf.source_of(name)) continue;
    try {
      Spool(session().settings.store).add({name, {build.id, *build.spec}});
    } catch (const Error&) {
      if (session().captures()) throw;  // Under `run` a read-only folder is no trouble.
    }
  }
}

// The host's references, and those that the driver counts for kernels.
cl_uint reference_count(const StandIn& stand_in) {
  cl_uint total = 0;
  for (cl_program program : {stand_in.program.get(), stand_in.host_program.get()}) {
    total += info<cl_uint>(api.clGetProgramInfo, program, CL_PROGRAM_REFERENCE_COUNT) - 1;
  }
  return total;
}

cl_int program_info(cl_program program, cl_program_info name, size_t room, void* value,
                    size_t* size) {
  const auto build = build_of(program);
  const StandIn* stand_in = build ? build->stand_in.get() : nullptr;
  cl_uint count = 0;
  if (stand_in != nullptr && name == CL_PROGRAM_REFERENCE_COUNT &&
      attempt([&] { count = reference_count(*stand_in); })) {
    return give(count, room, value, size);
  }
  const bool is_about_origin = name == CL_PROGRAM_SOURCE || name == CL_PROGRAM_IL;
  cl_program asked = stand_in != nullptr && !is_about_origin ? stand_in->program.get() : program;
  const cl_int error = api.clGetProgramInfo(asked, name, room, value, size);
  if (error == CL_SUCCESS && name == CL_PROGRAM_BINARIES && value != nullptr && build &&
      build->obstacle == Reason::none && build->spec->kind == CodeKind::source) {
    attempt([&] { note_aliases(asked, *build, static_cast<unsigned char**>(value)); });
  }
  return error;
}

template <class Question>
const Answer* recorded(const StandIn& stand_in, const Question& question) {
  const Answer* answer = nullptr;
  attempt([&] {
    const auto found = stand_in.answers.find(question());
    if (found != stand_in.answers.end()) answer = &found->second;
  });
  return answer;
}

cl_int build_info(cl_program program, cl_device_id device, cl_program_build_info name, size_t room,
                  void* value, size_t* size) {
  const auto build = build_of(program);
  if (build && build->stand_in) {
    program = build->stand_in->program.get();
    size_t unused = 0;
    const Answer* answer = recorded(*build->stand_in, [&] { return build_question(name); });
    if (answer != nullptr && api.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, 0,
                                                       nullptr, &unused) == CL_SUCCESS) {
      return give(*answer, room, value, size);
    }
  }
  return api.clGetProgramBuildInfo(program, device, name, room, value, size);
}

const StandIn* stand_in_of(cl_kernel kernel) {
  const KernelRecord* record = kernels.find(kernel);
  return record != nullptr && record->build ? record->build->stand_in.get() : nullptr;
}

std::string name_of_kernel(cl_kernel kernel) {
  return info_text(api.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
}

cl_int kernel_info(cl_kernel kernel, cl_kernel_info name, size_t room, void* value, size_t* size) {
  if (const StandIn* stand_in = stand_in_of(kernel)) {
    if (name == CL_KERNEL_PROGRAM) return give(stand_in->host_program.get(), room, value, size);
    const auto question = [&] { return kernel_question(name_of_kernel(kernel), name); };
    const Answer* answer = name == CL_KERNEL_ATTRIBUTES ? recorded(*stand_in, question) : nullptr;
    if (answer != nullptr) return give(*answer, room, value, size);
  }
  return api.clGetKernelInfo(kernel, name, room, value, size);
}

cl_int argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room,
                     void* value, size_t* size) {
  const StandIn* stand_in = stand_in_of(kernel);
  if (stand_in == nullptr) return api.clGetKernelArgInfo(kernel, index, name, room, value, size);
  const auto answer_to = [&](cl_uint argument, cl_kernel_arg_info what) {
    return recorded(*stand_in,
                    [&] { return argument_question(name_of_kernel(kernel), argument, what); });
  };
  if (const Answer* answer = answer_to(index, name)) return give(*answer, room, value, size);
  const cl_int error = api.clGetKernelArgInfo(kernel, index, name, room, value, size);
  if (error != CL_KERNEL_ARG_INFO_NOT_AVAILABLE) return error;
  const Answer* refusal = answer_to(index, no_such_name);
  if (refusal == nullptr) refusal = answer_to(no_such_argument, CL_KERNEL_ARG_NAME);
  return refusal != nullptr && refusal->error != CL_SUCCESS ? refusal->error : error;
}

// Some drivers count a context's programs among its references.
cl_uint references_of_stand_ins(cl_context context) {
  std::unique_lock lock(books());
  const auto stand_ins = static_cast<cl_uint>(stand_ins_in(context).use_count());
  lock.unlock();
  if (stand_ins == 0) return 0;
  const auto count = [&] {
    return info<cl_uint>(api.clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT);
  };
  const cl_uint before = count();
  const char* text = ";";
  const auto probe =
      create("load a source", api.clCreateProgramWithSource, context, 1U, &text, nullptr);
  return count() > before ? stand_ins : 0;
}

cl_int context_info(cl_context context, cl_context_info name, size_t room, void* value,
                    size_t* size) {
  const cl_int error = api.clGetContextInfo(context, name, room, value, size);
  if (error == CL_SUCCESS && name == CL_CONTEXT_REFERENCE_COUNT && value != nullptr) {
    attempt([&] { *static_cast<cl_uint*>(value) -= references_of_stand_ins(context); });
  }
  return error;
}

}  // namespace

std::unique_ptr<StandIn> make_stand_in(cl_program host_program, cl_device_id device,
                                       const char* options, Binary& binary) {
  auto stand_in = std::make_unique<StandIn>();
  auto* const context = info<cl_context>(api.clGetProgramInfo, host_program, CL_PROGRAM_CONTEXT);
  try {
    stand_in->program =
        build(context, device,
              {CodeKind::binary, std::move(binary.bytes), options != nullptr ? options : ""});
  } catch (const Error&) {
    warn("the driver refused a stored binary, which the next lwstune tune will replace");
    return nullptr;
  }
  stand_in->host_program = share(host_program);
  stand_in->answers = std::move(binary.answers);
  const std::lock_guard lock(books());
  std::weak_ptr<void>& hold = stand_ins_in(context);
  stand_in->context_hold = hold.lock();
  if (!stand_in->context_hold) hold = stand_in->context_hold = std::make_shared<char>();
  return stand_in;
}

void hook_serving(Table& table) {
  hook(table.clGetProgramInfo, program_info);
  hook(table.clGetProgramBuildInfo, build_info);
  hook(table.clGetKernelInfo, kernel_info);
  hook(table.clGetKernelArgInfo, argument_info);
  hook(table.clGetContextInfo, context_info);
}

}  // namespace lwstune
