#include "common/opencl/answers.hpp"

#include <cstring>

#include "common/opencl/build.hpp"
#include "common/text.hpp"

namespace lwstune {

std::string build_question(cl_program_build_info name) {
  return fmt::format("{:x}", name);
}

std::string kernel_question(std::string_view kernel, cl_kernel_info name) {
  return fmt::format("{} {:x}", kernel, name);
}

std::string argument_question(std::string_view kernel, cl_uint index, cl_kernel_arg_info name) {
  return fmt::format("{} {} {:x}", kernel, index, name);
}

Binary binary_of(cl_program program, cl_device_id device, Duration build_time) {
  Binary binary{read_binary(program, device), {}, build_time};
  std::map<std::string, Answer>& answers = binary.answers;
  for (const cl_uint name : std::initializer_list<cl_uint>{
           CL_PROGRAM_BUILD_OPTIONS, CL_PROGRAM_BUILD_LOG, CL_PROGRAM_BINARY_TYPE}) {
    answers[build_question(name)] = ask(api.clGetProgramBuildInfo, program, device, name);
  }
  const std::string kernels = info_text(api.clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
  for (const std::string_view piece : split(kernels, ';')) {
    if (piece.empty()) continue;
    const std::string name(piece);
    const auto kernel = create("create a kernel", api.clCreateKernel, program, name.c_str());
    answers[kernel_question(name, CL_KERNEL_ATTRIBUTES)] =
        ask(api.clGetKernelInfo, kernel.get(), CL_KERNEL_ATTRIBUTES);
    const auto count = info<cl_uint>(api.clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS);
    answers[argument_question(name, no_such_argument, CL_KERNEL_ARG_NAME)] =
        ask(api.clGetKernelArgInfo, kernel.get(), count, CL_KERNEL_ARG_NAME);
    for (cl_uint index = 0; index < count; ++index) {
      answers[argument_question(name, index, no_such_name)] =
          ask(api.clGetKernelArgInfo, kernel.get(), index, no_such_name);
      for (cl_uint what = CL_KERNEL_ARG_ADDRESS_QUALIFIER; what <= CL_KERNEL_ARG_NAME; ++what) {
        answers[argument_question(name, index, what)] =
            ask(api.clGetKernelArgInfo, kernel.get(), index, what);
      }
    }
  }
  return binary;
}

cl_int give_bytes(std::string_view bytes, size_t room, void* value, size_t* size) {
  if (value != nullptr) {
    if (room < bytes.size()) return CL_INVALID_VALUE;
    std::memcpy(value, bytes.data(), bytes.size());
  }
  if (size != nullptr) *size = bytes.size();
  return CL_SUCCESS;
}

}  // namespace lwstune
