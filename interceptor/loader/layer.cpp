// The entry points of the OpenCL layer. The ICD loader calls them, or the shim does if the loader
// has no layer support.

#include <algorithm>
#include <atomic>
#include <cstring>

#include "common/internal_variables.hpp"
#include "common/opencl/answers.hpp"
#include "interceptor/hooks/extensions.hpp"
#include "interceptor/hooks/hooks.hpp"
#include "interceptor/hooks/session.hpp"
#include "interceptor/hooks/store_watcher.hpp"
#include "interceptor/hooks/stores.hpp"

namespace lwstune {
namespace {

// From cl_layer.h, whose older versions would clash with the declarations below.
constexpr cl_uint layer_api_version_query = 0x4240;
constexpr cl_uint layer_name_query = 0x4241;
constexpr cl_uint layer_api_version = 100;

constexpr cl_uint table_length = sizeof(Table) / sizeof(void*);
Table hooks;

// Answers the names by which lwstune's library, if the host uses it, finds the interceptor.
void* extension_function(const char* name) {
  if (name != nullptr && std::strcmp(name, next_table_query) == 0) return &api;
  if (name != nullptr && std::strcmp(name, store_mutex_query) == 0)
    return &HostStores::share_with_library();
  if (name != nullptr && std::strcmp(name, read_stores_query) == 0)
    return reinterpret_cast<void*>(read_stores_now);
  return hooked_extension(name, api.clGetExtensionFunctionAddress(name));
}

// ocl-icd cuts OPENCL_LAYERS at its first colon, where it lies in the environment. Ours is the
// first entry, so the host's children would lose the user's own layers.
void restore_layers() {
  const std::string given = variable(internal::layers);
  if (given.starts_with(variable("OPENCL_LAYERS") + ':')) setenv("OPENCL_LAYERS", given.c_str(), 1);
}

// Makes no OpenCL call: the loader is not ready for one.
void install() {
  const Mode mode = start_session();
  if (mode == Mode::off) return;
  restore_layers();
  hook_extensions(hooks);
  hook_commands(hooks);
  hook_programs(hooks);
  hook_builds(hooks);
  hook_cached_programs(hooks);
  hook_kernels(hooks);
  hook_split_events(hooks);
  hook_queues(hooks);
  hook_launch(hooks);
  hook(hooks.clGetExtensionFunctionAddress, extension_function);
  hook_callbacks(hooks);
  hook_arguments(hooks);
  if (session().times() && mode != Mode::capture) hook_transfers(hooks);
  if (session().times()) hook_waits(hooks);
}

}  // namespace
}  // namespace lwstune

#pragma GCC visibility push(default)
extern "C" {

cl_int clGetLayerInfo(cl_uint name, size_t room, void* value, size_t* size) {
  using namespace lwstune;
  if (name == layer_api_version_query) return give(layer_api_version, room, value, size);
  if (name == layer_name_query) return give("lwstune", room, value, size);
  return CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint length, const cl_icd_dispatch* next, cl_uint* own_length,
                   const cl_icd_dispatch** own) {
  using namespace lwstune;
  if (next == nullptr || own_length == nullptr || own == nullptr) return CL_INVALID_VALUE;
  // Both the loader and the shim may call this. Refuse the second, so that no call is hooked twice,
  // unless it is a copy of the shim under another name.
  static std::atomic_flag entered;
  const bool is_first = !entered.test_and_set();
  if (!is_first && next->clFinish != api.clFinish) return CL_INVALID_OPERATION;
  *own_length = std::min(length, table_length);
  if (is_first) {
    std::memcpy(&api, next, *own_length * sizeof(void*));
    hooks = api;
    attempt(install);
  }
  *own = &hooks;
  return CL_SUCCESS;
}

cl_int clInitLayerWithProperties(cl_uint length, const cl_icd_dispatch* next, cl_uint* own_length,
                                 const cl_icd_dispatch** own, const cl_ulong* /*properties*/) {
  return clInitLayer(length, next, own_length, own);
}

// For the shim, which exports some extensions' functions.
void* lwstuneHookExtension(const char* name, void* function) {
  using namespace lwstune;
  return hooks.clCreateKernel != api.clCreateKernel ? hooked_extension(name, function) : function;
}

// Tears nothing down, since the host may still make OpenCL calls afterwards.
cl_int clDeinitLayer() {
  return CL_SUCCESS;
}
}
#pragma GCC visibility pop
