#include "common/opencl/opencl.hpp"

#include <dlfcn.h>

#include <iterator>

#include "common/opencl/library_file.hpp"

namespace lwstune {

cl_icd_dispatch api;

void open_loader(const std::string& name) {
  void* loader = dlopen(name.empty() ? default_loader : name.c_str(), RTLD_NOW);
  const std::string trouble = loader == nullptr ? dlerror() : "";
  for (const char* other : {"libOpenCL.so", "libGLES_mali.so", "libmali.so", "libmali.so.1"}) {
    if (loader == nullptr && name.empty()) loader = dlopen(other, RTLD_NOW);
  }
  if (loader == nullptr || dlsym(loader, "clGetPlatformIDs") == nullptr)
    fail("cannot load OpenCL: {}; install a loader, such as ocl-icd-libopencl1", trouble);
#define LWSTUNE_FUNCTION(function, arity, version) \
  api.function = reinterpret_cast<decltype(api.function)>(dlsym(loader, #function));
#include "common/opencl/functions.def"
#undef LWSTUNE_FUNCTION
}

std::string opencl_library_path() {
  return library_path(reinterpret_cast<const void*>(api.clGetPlatformIDs));
}

void* ask_interceptor(const char* query) {
  return api.clGetExtensionFunctionAddress != nullptr ? api.clGetExtensionFunctionAddress(query)
                                                      : nullptr;
}

void bypass_interceptor() {
  if (const void* next = ask_interceptor(next_table_query))
    api = *static_cast<const cl_icd_dispatch*>(next);
}

std::string error_name(cl_int error) {
#define NAMED(code) \
  { code, #code }
  static constexpr std::pair<cl_int, const char*> known[] = {
      NAMED(CL_DEVICE_NOT_AVAILABLE),
      NAMED(CL_COMPILER_NOT_AVAILABLE),
      NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
      NAMED(CL_OUT_OF_RESOURCES),
      NAMED(CL_OUT_OF_HOST_MEMORY),
      NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
      NAMED(CL_BUILD_PROGRAM_FAILURE),
      NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
      NAMED(CL_INVALID_VALUE),
      NAMED(CL_INVALID_COMMAND_QUEUE),
      NAMED(CL_INVALID_MEM_OBJECT),
      NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
      NAMED(CL_INVALID_IMAGE_SIZE),
      NAMED(CL_INVALID_SAMPLER),
      NAMED(CL_INVALID_BINARY),
      NAMED(CL_INVALID_BUILD_OPTIONS),
      NAMED(CL_INVALID_KERNEL_NAME),
      NAMED(CL_INVALID_ARG_INDEX),
      NAMED(CL_INVALID_ARG_VALUE),
      NAMED(CL_INVALID_ARG_SIZE),
      NAMED(CL_INVALID_KERNEL_ARGS),
      NAMED(CL_INVALID_WORK_GROUP_SIZE),
      NAMED(CL_INVALID_WORK_ITEM_SIZE),
      NAMED(CL_INVALID_GLOBAL_OFFSET),
      NAMED(CL_INVALID_OPERATION),
      NAMED(CL_INVALID_BUFFER_SIZE),
      NAMED(CL_INVALID_GLOBAL_WORK_SIZE)};
#undef NAMED
  for (const auto& [code, name] : known) {
    if (code == error) return fmt::format("{} ({})", name, error);
  }
  return fmt::format("OpenCL error {}", error);
}

bool is_out_of_memory(const std::exception& error) {
  const auto* failure = dynamic_cast<const OpenclError*>(&error);
  const cl_int code = failure != nullptr ? failure->code() : CL_SUCCESS;
  return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY ||
         code == CL_OUT_OF_RESOURCES;
}

void check(cl_int error, std::string_view action) {
  if (error != CL_SUCCESS)
    throw OpenclError(fmt::format("cannot {}: {}", action, error_name(error)), error);
}

}  // namespace lwstune
