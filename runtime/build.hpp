#pragma once

#include <string>

#include "core/program.hpp"
#include "runtime/opencl.hpp"
#include "runtime/program_id.hpp"

namespace lwstune {

// Its message holds the compiler's log.
class BuildError : public Error {
 public:
  using Error::Error;
};

// Relative includes are resolved from the working folder, not from `program.directory`.
Handle<cl_program> build(cl_context context, cl_device_id device, const ProgramSpec& program);

// The same, but a driver's cache cannot answer for headers that have since changed.
Handle<cl_program> build_afresh(cl_context context, cl_device_id device, ProgramSpec program);

// The options with absolute include paths led into `program.root`, if it has one.
std::string options_for_driver(const ProgramSpec& program);

// On PoCL this compiles every kernel.
std::string read_binary(cl_program program, cl_device_id device);

}  // namespace lwstune
