// Ties each kernel object to its build's plans, so that a launch has nothing to look up by name.

#include "interceptor/hooks/hooks.hpp"
#include "interceptor/hooks/records.hpp"

namespace lwstune {
namespace {

cl_program built_program(cl_program program, const Build* build) {
  return build != nullptr && build->cached ? build->cached->program.get() : program;
}

void count_kernel(cl_program program, bool is_new) {
  if (ProgramRecord* record = programs.find(program)) {
    const std::lock_guard lock(state_mutex());
    record->kernels = is_new ? record->kernels + 1 : record->kernels - 1;
  }
}

void add_kernel(cl_kernel kernel, KernelRecord record) {
  cl_program program = record.program;
  kernels.add(kernel, std::move(record));
  programs.retain(program);
  count_kernel(program, true);
}

void note_kernel(cl_kernel kernel, std::string_view name, cl_program program,
                 std::shared_ptr<const Build> build) {
  KernelRecord record{.build = std::move(build), .program = program};
  if (record.build && record.build->plans) record.plans = &record.build->plans->of(name);
  if (session().times() || !session().stats.path.empty()) {
    record.name = name;
    if (record.build) record.ids = record.build->ids.of(name);
  }
  if (session().captures() || (record.plans != nullptr && record.plans->has_guards())) {
    record.arguments.all.resize(info<cl_uint>(api.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
  }
  add_kernel(kernel, std::move(record));
}

cl_kernel create_kernel(cl_program program, const char* name, cl_int* error) {
  auto build = build_of(program);
  cl_kernel kernel = api.clCreateKernel(built_program(program, build.get()), name, error);
  if (kernel != nullptr) attempt([&] { note_kernel(kernel, name, program, std::move(build)); });
  return kernel;
}

cl_int create_kernels(cl_program program, cl_uint room, cl_kernel* made, cl_uint* count) {
  const auto build = build_of(program);
  cl_uint own_count = 0;
  if (count == nullptr && made != nullptr) count = &own_count;
  const cl_int error =
      api.clCreateKernelsInProgram(built_program(program, build.get()), room, made, count);
  if (error != CL_SUCCESS || made == nullptr) return error;
  attempt([&] {
    for (cl_uint at = 0; at < std::min(*count, room); ++at) {
      const std::string name = info_text(api.clGetKernelInfo, made[at], CL_KERNEL_FUNCTION_NAME);
      note_kernel(made[at], name, program, build);
    }
  });
  return error;
}

cl_kernel clone_kernel(cl_kernel source, cl_int* error) {
  cl_kernel clone = api.clCloneKernel(source, error);
  const KernelRecord* record = kernels.find(source);
  if (clone != nullptr && record != nullptr) attempt([&] { add_kernel(clone, *record); });
  return clone;
}

cl_int release_kernel(cl_kernel kernel) {
  if (const KernelRecord last = kernels.release(kernel); last.program != nullptr) {
    count_kernel(last.program, false);
    programs.release(last.program);
  }
  return api.clReleaseKernel(kernel);
}

}  // namespace

void hook_kernels(Table& table) {
  hook(table.clCreateKernel, create_kernel);
  hook(table.clCreateKernelsInProgram, create_kernels);
  hook(table.clCloneKernel, clone_kernel);
  hook(table.clRetainKernel, on_retain<&Table::clRetainKernel, kernels>);
  hook(table.clReleaseKernel, release_kernel);
}

}  // namespace lwstune
