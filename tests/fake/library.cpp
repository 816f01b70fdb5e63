// The fake driver as phones have theirs: a libOpenCL.so with no loader, whose platform and device
// begin with no dispatch table.
#include <dlfcn.h>

#include <cstdint>

#include "common/opencl/cl_headers.hpp"

namespace {

cl_platform_id platform = nullptr;

const cl_icd_dispatch& table() {
  static const cl_icd_dispatch copy = [] {
    auto* const find = reinterpret_cast<void* (*)(const char*)>(
        dlsym(dlopen(FAKE_DRIVER, RTLD_NOW), "clGetExtensionFunctionAddress"));
    reinterpret_cast<decltype(&clGetPlatformIDs)>(find("clIcdGetPlatformIDsKHR"))(1, &platform,
                                                                                  nullptr);
    cl_icd_dispatch own = **reinterpret_cast<cl_icd_dispatch**>(platform);
    own.clGetExtensionFunctionAddress = find;
    cl_device_id device = nullptr;
    own.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    *reinterpret_cast<intptr_t*>(platform) = 1;
    *reinterpret_cast<intptr_t*>(device) = 2;
    return own;
  }();
  return copy;
}

void* extension(const char* name) {
  const cl_icd_dispatch& own = table();
  return own.clGetExtensionFunctionAddressForPlatform(platform, name);
}

}  // namespace

// Every parameter of an OpenCL function is a word, and none has more than 14.
#define WORDS                                                                                     \
  long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l, \
      long m, long n
#define EXPORT(name, function)                                                   \
  __attribute__((visibility("default"))) long own_##name(WORDS) __asm__(#name);  \
  long own_##name(WORDS) {                                                       \
    return reinterpret_cast<long (*)(WORDS)>(reinterpret_cast<void*>(function))( \
        a, b, c, d, e, f, g, h, i, j, k, l, m, n);                               \
  }
#define LWSTUNE_FUNCTION(name, arity, version) EXPORT(name, table().name)
#include "common/opencl/functions.def"
EXPORT(clNewRecordingQCOM, extension("clNewRecordingQCOM"))
EXPORT(clEndRecordingQCOM, extension("clEndRecordingQCOM"))
EXPORT(clEnqueueRecordingQCOM, extension("clEnqueueRecordingQCOM"))

extern "C" __attribute__((visibility("default"))) int vendorAnswer() {
  return 42;
}
