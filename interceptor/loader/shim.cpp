// A replacement libOpenCL.so.1 for loaders and drivers without layer support. It loads the real
// one, initializes our layer on top of it, and forwards every function through the resulting table.

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <tuple>
#include <type_traits>

#pragma GCC visibility push(default)
#include "common/opencl/cl_headers.hpp"
#pragma GCC visibility pop

#include "common/internal_variables.hpp"
#include "common/opencl/extensions.hpp"
#include "interceptor/loader/shim_names.hpp"

namespace {

using Table = cl_icd_dispatch;

Table plain;
void* real_loader = nullptr;
void* (*hook_extension)(const char*, void*) = nullptr;
thread_local bool is_opening = false;

bool open_loader() {
  void* loader = dlopen(lwstune::real_library, RTLD_NOW | RTLD_NOLOAD);
  if (loader == nullptr || dlsym(loader, "clFinish") == nullptr) {
    const char* path = std::getenv(lwstune::internal::loader);
    loader = path != nullptr ? dlopen(path, RTLD_NOW) : nullptr;
  }
  if (loader == nullptr || dlsym(loader, "clFinish") == reinterpret_cast<void*>(clFinish)) {
    std::fputs("lwstune: the shim cannot find the real OpenCL loader\n", stderr);
    return false;
  }
#define LWSTUNE_FUNCTION(function, arity, version) \
  plain.function = reinterpret_cast<decltype(plain.function)>(dlsym(loader, #function));
#include "common/opencl/functions.def"
#undef LWSTUNE_FUNCTION
  real_loader = loader;
  return plain.clGetPlatformIDs != nullptr;
}

const Table* open_layer() {
  // Initialize the loader. If it supports layers it loads ours now, and `clInitLayer` below fails.
  cl_uint count = 0;
  plain.clGetPlatformIDs(0, nullptr, &count);
  const char* folder = std::getenv(lwstune::internal::folder);
  if (folder == nullptr) return &plain;
  const std::string path = std::string(folder) + "/liblwstune-layer.so";
  void* layer = dlopen(path.c_str(), RTLD_NOW);
  if (layer == nullptr) {
    std::fprintf(stderr, "lwstune: %s; the program runs as it is\n", dlerror());
    return &plain;
  }
  using Init = cl_int(cl_uint, const Table*, cl_uint*, const Table**);
  auto* const init = reinterpret_cast<Init*>(dlsym(layer, "clInitLayer"));
  const Table* hooked = nullptr;
  const bool entered = init(sizeof plain / sizeof(void*), &plain, &count, &hooked) == CL_SUCCESS;
  hook_extension = reinterpret_cast<decltype(hook_extension)>(dlsym(layer, "lwstuneHookExtension"));
  return entered ? hooked : &plain;
}

const Table& table() {
  if (is_opening) return plain;  // The loader is calling its own exports.
  static const Table* const opened = [] {
    is_opening = true;
    const Table* found = open_loader() ? open_layer() : &plain;
    is_opening = false;
    return found;
  }();
  return *opened;
}

template <class Return, class... Args>
Return forward(Return (*function)(Args...), Args... args) {
  if (function != nullptr) return function(args...);
  // The real loader lacks this function. Those that return an object report through errcode_ret.
  if constexpr (std::is_same_v<Return, cl_int>) {
    return CL_INVALID_OPERATION;
  } else {
    auto last = std::get<sizeof...(Args)>(std::tuple(nullptr, args...));
    if constexpr (std::is_same_v<decltype(last), cl_int*>) {
      if (last != nullptr) *last = CL_INVALID_OPERATION;
    }
    return Return();
  }
}

// A function that is in no dispatch table, with the layer's hook if it has one.
template <class Function>
Function* extension(const char* name) {
  table();
  void* real = real_loader != nullptr ? dlsym(real_loader, name) : nullptr;
  return reinterpret_cast<Function*>(hook_extension != nullptr ? hook_extension(name, real) : real);
}

template <class Function>
struct Signature;
template <class Return, class... Args>
struct Signature<Return(Args...)> {
  using Result = Return;
  template <size_t Index>
  using Parameter = std::tuple_element_t<Index, std::tuple<Args...>>;
};

}  // namespace

// LIST_n(F, f) is F(f, 0), ..., F(f, n - 1).
#define LIST_0(F, f)
#define LIST_1(F, f) F(f, 0)
#define LIST_2(F, f) LIST_1(F, f), F(f, 1)
#define LIST_3(F, f) LIST_2(F, f), F(f, 2)
#define LIST_4(F, f) LIST_3(F, f), F(f, 3)
#define LIST_5(F, f) LIST_4(F, f), F(f, 4)
#define LIST_6(F, f) LIST_5(F, f), F(f, 5)
#define LIST_7(F, f) LIST_6(F, f), F(f, 6)
#define LIST_8(F, f) LIST_7(F, f), F(f, 7)
#define LIST_9(F, f) LIST_8(F, f), F(f, 8)
#define LIST_10(F, f) LIST_9(F, f), F(f, 9)
#define LIST_11(F, f) LIST_10(F, f), F(f, 10)
#define LIST_12(F, f) LIST_11(F, f), F(f, 11)
#define LIST_13(F, f) LIST_12(F, f), F(f, 12)
#define LIST_14(F, f) LIST_13(F, f), F(f, 13)
#define LIST_17(F, f) LIST_14(F, f), F(f, 14), F(f, 15), F(f, 16)
#define PARAMETER(f, n) Signature<decltype(f)>::Parameter<n> a##n
#define ARGUMENT(f, n) a##n
#define CALL(...) forward(__VA_ARGS__)
#define WITH_REST(first, ...) first __VA_OPT__(, ) __VA_ARGS__

#define LWSTUNE_FUNCTION(f, arity, version)                                 \
  extern "C" Signature<decltype(f)>::Result f(LIST_##arity(PARAMETER, f)) { \
    return CALL(WITH_REST(table().f, LIST_##arity(ARGUMENT, f)));           \
  }
#include "common/opencl/functions.def"

#define EXTENSION(f, arity, Type)                                              \
  extern "C" __attribute__((visibility("default"))) Signature<Type>::Result f( \
      LIST_##arity(TYPED, Type)) {                                             \
    static auto* const function = extension<Type>(#f);                         \
    return CALL(function, LIST_##arity(ARGUMENT, f));                          \
  }
#define TYPED(Type, n) Signature<Type>::Parameter<n> a##n

// From OpenCL 3.1, which our headers' dispatch table lacks.
using SuggestLocalSize = cl_int(cl_command_queue, cl_kernel, cl_uint, const size_t*, const size_t*,
                                size_t*);
EXTENSION(clGetKernelSuggestedLocalWorkSize, 6, SuggestLocalSize)

#ifdef LWSTUNE_QUALCOMM
EXTENSION(clNewRecordingQCOM, 2, lwstune::qcom::NewRecording)
EXTENSION(clRetainRecordingQCOM, 1, lwstune::OnRecording)
EXTENSION(clReleaseRecordingQCOM, 1, lwstune::OnRecording)
EXTENSION(clEnqueueRecordingQCOM, 13, lwstune::qcom::EnqueueRecording)
EXTENSION(clEnqueueRecordingSVMQCOM, 17, lwstune::qcom::EnqueueRecordingSvm)
EXTENSION(clSetPerfHintQCOM, 2, lwstune::qcom::SetHint)
#endif
