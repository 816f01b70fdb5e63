#include "runtime/build.hpp"

#include "core/text.hpp"

namespace lwstune {
namespace {

Handle<cl_program> load(cl_context context, cl_device_id device, const ProgramSpec& program) {
  const char* text = program.code.data();
  const size_t size = program.code.size();
  if (program.kind == CodeKind::source) {
    return create("load a source", api.clCreateProgramWithSource, context, 1U, &text, &size);
  }
  if (program.kind == CodeKind::il) {
    if (api.clCreateProgramWithIL == nullptr) fail("this OpenCL loader cannot load IL");
    return create("load IL", api.clCreateProgramWithIL, context, text, size);
  }
  const auto* bytes = reinterpret_cast<const unsigned char*>(text);
  return create("load a binary", api.clCreateProgramWithBinary, context, 1U, &device, &size, &bytes,
                nullptr);
}

}  // namespace

Handle<cl_program> build(cl_context context, cl_device_id device, const ProgramSpec& program) {
  Handle<cl_program> built = load(context, device, program);
  const cl_int error =
      api.clBuildProgram(built.get(), 1, &device, program.options.c_str(), nullptr, nullptr);
  if (error != CL_SUCCESS) {
    const Answer log = ask(api.clGetProgramBuildInfo, built.get(), device, CL_PROGRAM_BUILD_LOG);
    fail<BuildError>("{}\n{}", error_name(error),
                     trimmed(log.value.substr(0, log.value.find('\0'))));
  }
  return built;
}

std::string read_binary(cl_program program) {
  std::string bytes(info<size_t>(api.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  if (bytes.empty()) fail("the driver gives no binary");
  char* target = bytes.data();
  check(api.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof target, &target, nullptr),
        "read a binary");
  return bytes;
}

}  // namespace lwstune
