#pragma once

#include <map>
#include <string>

#include "core/program.hpp"
#include "runtime/opencl.hpp"

namespace lwstune {

// A program loaded from a binary answers some queries differently from one built from source.
// These are recorded beside the binary, under keys that are part of the store's format.

std::string build_question(cl_program_build_info name);
std::string kernel_question(std::string_view kernel, cl_kernel_info name);
std::string argument_question(std::string_view kernel, cl_uint index, cl_kernel_arg_info name);
// These stand for every index, and for every name, that the driver refuses.
constexpr cl_uint no_such_argument = CL_UINT_MAX;
constexpr cl_kernel_arg_info no_such_name = 0;

// A built program's bytes, with its answers.
Binary binary_of(cl_program program, cl_device_id device, Duration build_time);

// Gives an answer as a clGet*Info function does.
cl_int give_bytes(std::string_view bytes, size_t room, void* value, size_t* size);

inline cl_int give(const Answer& answer, size_t room, void* value, size_t* size) {
  return answer.error != CL_SUCCESS ? answer.error : give_bytes(answer.value, room, value, size);
}

template <class Value>
cl_int give(const Value& answer, size_t room, void* value, size_t* size) {
  return give_bytes({reinterpret_cast<const char*>(&answer), sizeof answer}, room, value, size);
}

}  // namespace lwstune
