#pragma once

#include <string>

#include "core/program.hpp"
#include "runtime/opencl.hpp"

namespace lwstune {

// Its message holds the compiler's log.
class BuildError : public Error {
 public:
  using Error::Error;
};

// Relative includes are resolved from the working folder, not from `program.directory`.
Handle<cl_program> build(cl_context context, cl_device_id device, const ProgramSpec& program);

// Of a program with one device. On PoCL this compiles every kernel.
std::string read_binary(cl_program program);

}  // namespace lwstune
