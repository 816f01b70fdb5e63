#pragma once

#include <map>
#include <string>

#include "common/opencl/opencl.hpp"
#include "common/program.hpp"

namespace lwstune {

// A program loaded from a binary answers some clGet*Info queries differently from one built from
// source, so the source build's answers are stored with the binary. The keys that these functions
// make are part of the store's format.

std::string build_question(cl_program_build_info name);
std::string kernel_question(std::string_view kernel, cl_kernel_info name);
std::string argument_question(std::string_view kernel, cl_uint index, cl_kernel_arg_info name);
// Key parts under which the driver's errors for a bad argument index and a bad query are stored.
constexpr cl_uint no_such_argument = CL_UINT_MAX;
constexpr cl_kernel_arg_info no_such_name = 0;

// Reads a built program's binary, and records its answers to those queries.
Binary binary_of(cl_program program, cl_device_id device, Duration build_time);

// Copies a value out by the rules of clGet*Info; `room` is param_value_size.
cl_int give_bytes(std::string_view bytes, size_t room, void* value, size_t* size);

inline cl_int give(const Answer& answer, size_t room, void* value, size_t* size) {
  return answer.error != CL_SUCCESS ? answer.error : give_bytes(answer.value, room, value, size);
}

template <class Value>
cl_int give(const Value& answer, size_t room, void* value, size_t* size) {
  return give_bytes({reinterpret_cast<const char*>(&answer), sizeof answer}, room, value, size);
}

}  // namespace lwstune
