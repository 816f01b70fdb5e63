#pragma once

#include <string>

#include "common/opencl/opencl.hpp"
#include "common/opencl/program_id.hpp"
#include "common/program.hpp"

namespace lwstune {

// A failed clBuildProgram. The message includes the build log.
class BuildError : public Error {
 public:
  using Error::Error;
};

// Relative includes are resolved from the working folder, not from `program.directory`.
Handle<cl_program> build(cl_context context, cl_device_id device, const ProgramSpec& program);

// Only compiles a source, which can take a tenth of the time. Throws BuildError.
void compile(cl_context context, cl_device_id device, const ProgramSpec& program);

// Like `build`, but keeps the driver's own cache from returning a binary of outdated headers.
Handle<cl_program> build_afresh(cl_context context, cl_device_id device, ProgramSpec program);

// The build options, with absolute -I paths redirected under `program.root` if that is set.
std::string options_for_driver(const ProgramSpec& program);

// The program's binary for one device. On PoCL, asking for it compiles every kernel.
std::string read_binary(cl_program program, cl_device_id device);

}  // namespace lwstune
