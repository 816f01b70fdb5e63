#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/error.hpp"
#include "common/opencl/cl_headers.hpp"
#include "common/program.hpp"

namespace lwstune {

// lwstune makes all its OpenCL calls through this table. In the interceptor it points to the next
// layer down, so those calls never re-enter the hooks; elsewhere `open_loader` fills it.
extern cl_icd_dispatch api;

constexpr const char* default_loader = "libOpenCL.so.1";
// Without a name, the first OpenCL library that the dynamic linker finds.
void open_loader(const std::string& name = {});
// The file of the library, or of the layer, that `api` leads into.
std::string opencl_library_path();

// Given this name, the interceptor's clGetExtensionFunctionAddress returns the table below it.
constexpr const char* next_table_query = "clLwstuneNextTable";

// The interceptor has its own copy of SQLite, and two copies in one process undo each other's file
// locks. So it answers this name with a std::recursive_timed_mutex, held by whoever uses a store.
constexpr const char* store_mutex_query = "clLwstuneStoreMutex";

// Given this name, it returns a function that reads the stores again at once.
constexpr const char* read_stores_query = "clLwstuneReadStores";
// The answer to one of these names; null without an interceptor.
void* ask_interceptor(const char* query);

// Makes `api` skip the interceptor, if one is loaded. Call it after `open_loader`.
void bypass_interceptor();

// "CL_INVALID_VALUE (-30)".
std::string error_name(cl_int error);
void check(cl_int error, std::string_view action);
bool is_out_of_memory(const std::exception& error);

inline void release(cl_context object) {
  api.clReleaseContext(object);
}
inline void release(cl_command_queue object) {
  api.clReleaseCommandQueue(object);
}
inline void release(cl_mem object) {
  api.clReleaseMemObject(object);
}
inline void release(cl_sampler object) {
  api.clReleaseSampler(object);
}
inline void release(cl_program object) {
  api.clReleaseProgram(object);
}
inline void release(cl_kernel object) {
  api.clReleaseKernel(object);
}
inline void release(cl_event object) {
  api.clReleaseEvent(object);
}

// Owns one reference to an OpenCL object.
template <class Object>
class Handle {
 public:
  Handle() = default;
  explicit Handle(Object object) : object_(object) {}
  Handle(Handle&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Handle() {
    if (object_ != nullptr) release(object_);
  }

  Object get() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }
  // For a call that returns a new object through a parameter.
  Object* out() {
    *this = {};
    return &object_;
  }
  Object disown() { return std::exchange(object_, nullptr); }

 private:
  Object object_ = nullptr;
};

// Retains an object that someone else owns.
inline Handle<cl_context> share(cl_context object) {
  check(api.clRetainContext(object), "retain a context");
  return Handle(object);
}
inline Handle<cl_program> share(cl_program object) {
  check(api.clRetainProgram(object), "retain a program");
  return Handle(object);
}
inline Handle<cl_event> share(cl_event object) {
  check(api.clRetainEvent(object), "retain an event");
  return Handle(object);
}

// Calls a clCreate* function, whose last parameter is its error code.
template <class Function, class... Args>
auto create(std::string_view action, Function function, Args... args) {
  cl_int error = CL_SUCCESS;
  Handle object(function(args..., &error));
  check(error, action);
  return object;
}

// Wrappers for clGet*Info; `args` are the parameters before param_value_size. `ask` returns the
// driver's error code, and the others throw it.

template <class Function, class... Args>
Answer ask(Function function, Args... args) {
  size_t size = 0;
  Answer answer{function(args..., 0, nullptr, &size), {}};
  if (answer.error != CL_SUCCESS || size == 0) return answer;
  answer.value.resize(size);
  answer.error = function(args..., size, answer.value.data(), nullptr);
  return answer;
}

template <class Value, class Function, class... Args>
Value info(Function function, Args... args) {
  Value value{};
  check(function(args..., sizeof value, &value, nullptr), "query the driver");
  return value;
}

template <class Value, class Function, class... Args>
std::vector<Value> info_list(Function function, Args... args) {
  size_t size = 0;
  check(function(args..., 0, nullptr, &size), "query the driver");
  std::vector<Value> values(size / sizeof(Value));
  if (size > 0) check(function(args..., size, values.data(), nullptr), "query the driver");
  return values;
}

template <class Function, class... Args>
std::string info_text(Function function, Args... args) {
  Answer answer = ask(function, args...);
  check(answer.error, "query the driver");
  return answer.value.substr(0, answer.value.find('\0'));
}

}  // namespace lwstune
