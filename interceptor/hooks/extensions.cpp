#include "interceptor/hooks/extensions.hpp"

#include "interceptor/hooks/hooks.hpp"
#include "interceptor/hooks/recordings.hpp"

namespace lwstune {
namespace {

// An entry goes when a new context gets the same address.
constinit HandleTable<cl_uint> performance_hints;

cl_int set_hint(qcom::SetHint* real, cl_context context, cl_uint hint) {
  const cl_int error = real(context, hint);
  if (error == CL_SUCCESS) attempt([&] { performance_hints.add(context, hint); });
  return error;
}

template <auto Function, class... Args>
cl_context on_new_context(Args... args) {
  cl_context context = (api.*Function)(args...);
  performance_hints.release(context);
  return context;
}

void* function_for_platform(cl_platform_id platform, const char* name) {
  return hooked_extension(name, api.clGetExtensionFunctionAddressForPlatform(platform, name));
}

}  // namespace

void* hooked_extension(const char* name, void* function) {
  if (function == nullptr) return nullptr;
  const std::string_view own = name;
  // Such as Intel's for unified shared memory. What it sets would never reach a record.
  if (own.starts_with("clSetKernel")) has_unseen_arguments = true;
  return own == "clSetPerfHintQCOM" ? ExtensionHook<set_hint>::over(function)
                                    : hooked_recording_function(own, function);
}

Properties later_hints(cl_command_queue queue) {
  const cl_uint* hint =
      performance_hints.find(info<cl_context>(api.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT));
  return hint != nullptr ? Properties{{qcom::performance_hint, *hint}} : Properties{};
}

void hook_extensions(Table& table) {
  hook(table.clGetExtensionFunctionAddressForPlatform, function_for_platform);
  hook(table.clCreateContext, on_new_context<&Table::clCreateContext>);
  hook(table.clCreateContextFromType, on_new_context<&Table::clCreateContextFromType>);
}

}  // namespace lwstune
