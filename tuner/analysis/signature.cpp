#include "tuner/analysis/signature.hpp"

#include <algorithm>

#include "common/skip_launch.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

using Kind = ParameterKind;

Kind declared_kind(cl_kernel kernel, cl_uint index) {
  cl_uint space = 0;
  if (api.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space,
                             nullptr) != CL_SUCCESS) {
    return Kind::unknown;
  }
  if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) return Kind::local;
  const std::string type =
      info_text(api.clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
  if (type == "sampler_t") return Kind::sampler;
  if (info<cl_uint>(api.clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER) !=
          CL_KERNEL_ARG_ACCESS_NONE &&
      !type.ends_with('*')) {
    return Kind::image;
  }
  return space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? Kind::value : Kind::buffer;
}

const char* qualifier_of(cl_kernel kernel, cl_uint index, Kind kind) {
  const auto has = [&](cl_kernel_arg_info name, cl_uint value) {
    return info<cl_uint>(api.clGetKernelArgInfo, kernel, index, name) == value;
  };
  if (kind == Kind::local) return "__local";
  if (kind == Kind::buffer)
    return has(CL_KERNEL_ARG_ADDRESS_QUALIFIER, CL_KERNEL_ARG_ADDRESS_CONSTANT) ? "__constant"
                                                                                : "__global";
  if (kind != Kind::image) return "";
  if (has(CL_KERNEL_ARG_ACCESS_QUALIFIER, CL_KERNEL_ARG_ACCESS_READ_ONLY)) return "__read_only";
  return has(CL_KERNEL_ARG_ACCESS_QUALIFIER, CL_KERNEL_ARG_ACCESS_WRITE_ONLY) ? "__write_only"
                                                                              : "__read_write";
}

// Signed and unsigned integers of one size convert without a change of bits.
bool is_one_of(Element given, const Elements& declared) {
  return declared.empty() || std::ranges::any_of(declared, [&](Element element) {
           return is_integer(element) == is_integer(given) && size_of(element) == size_of(given);
         });
}

bool fits(const Argument& argument, const Launch& launch, Kind declared) {
  if (const auto* memory = std::get_if<MemoryArgument>(&argument)) {
    return declared == (launch.memory[memory->index].image ? Kind::image : Kind::buffer);
  }
  if (const auto* scalar = std::get_if<ScalarArgument>(&argument)) {
    const bool is_null = scalar->bytes == std::string(sizeof(cl_mem), '\0');
    return declared == Kind::value || (declared == Kind::buffer && is_null);
  }
  // A typedef hides a sampler's type name.
  if (std::holds_alternative<SamplerArgument>(argument)) {
    return declared == Kind::sampler || declared == Kind::value;
  }
  return declared == Kind::local ||
         (declared == Kind::buffer && std::holds_alternative<NullArgument>(argument));
}

}  // namespace

ProgramSpec with_argument_info(ProgramSpec spec) {
  if (spec.kind != CodeKind::binary) spec.options += " -cl-kernel-arg-info";
  for (size_t at = 0; spec.linking && at < spec.linking->others.size(); ++at)
    spec.linking->others[at].options += " -cl-kernel-arg-info";
  return spec;
}

std::vector<Parameter> parameters_of(cl_kernel kernel) {
  std::vector<Parameter> parameters(info<cl_uint>(api.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
  for (cl_uint index = 0; index < parameters.size(); ++index) {
    const auto text = [&](cl_kernel_arg_info name) {
      return std::string(ask(api.clGetKernelArgInfo, kernel, index, name).value.c_str());
    };
    const Kind kind = declared_kind(kernel, index);
    parameters[index] = {kind, text(CL_KERNEL_ARG_TYPE_NAME), text(CL_KERNEL_ARG_NAME),
                         qualifier_of(kernel, index, kind)};
  }
  return parameters;
}

std::map<std::string, std::vector<Parameter>> parameters_by_kernel(cl_program program) {
  std::map<std::string, std::vector<Parameter>> all;
  const std::string names =
      ask(api.clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES).value.c_str();
  for (const std::string_view part : split(names, ';')) {
    const std::string name(part);
    if (const Handle kernel(api.clCreateKernel(program, name.c_str(), nullptr)); kernel)
      all[name] = parameters_of(kernel.get());
  }
  return all;
}

void check_arguments(const std::vector<Parameter>& parameters, const std::vector<Elements>& types,
                     const Launch& launch) {
  for (size_t index = 0; index < std::min(parameters.size(), launch.arguments.size()); ++index) {
    const Kind declared = parameters[index].kind;
    const auto* scalar = std::get_if<ScalarArgument>(&launch.arguments[index]);
    if (declared == Kind::value && scalar != nullptr && scalar->element &&
        !is_one_of(*scalar->element, types[index]))
      throw SkipLaunch(Reason::bad_workload,
                       fmt::format("args[{}]: the kernel takes {} here, not {}", index,
                                   parameters[index].type, name_of(*scalar->element)));
    if (declared == Kind::unknown || fits(launch.arguments[index], launch, declared)) continue;
    if (launch.captured)
      throw SkipLaunch(Reason::unknown_pointer, fmt::format("argument {}", index));
    throw SkipLaunch(Reason::bad_workload,
                     fmt::format("args[{}]: the kernel takes {} here", index, name_of(declared)));
  }
}

}  // namespace lwstune
