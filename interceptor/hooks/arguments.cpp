// Hooks that record kernel arguments, live memory objects and samplers, for captures and for
// guards.

#include <cstring>

#include "interceptor/hooks/hooks.hpp"
#include "interceptor/hooks/records.hpp"

namespace lwstune {
namespace {

void note_object(const void* handle, bool is_sampler, Reason skip_reason) {
  // Drivers reuse a released handle's address, so arguments identify objects by serial number.
  static std::atomic<uint64_t> serial;
  if (handle != nullptr) attempt([&] { objects.add(handle, {++serial, is_sampler, skip_reason}); });
}

template <auto Function, Reason Why = Reason::none, class Object, class... Args>
Object on_create(Args... args) {
  Object object = (api.*Function)(args...);
  note_object(object, std::is_same_v<Object, cl_sampler>, Why);
  return object;
}

cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                         const void* region, cl_int* error) {
  cl_mem buffer = api.clCreateSubBuffer(parent, flags, type, region, error);
  const ObjectRecord* record = objects.find(parent);
  note_object(buffer, false, record != nullptr ? record->skip_reason : Reason::unknown_pointer);
  return buffer;
}

// Null unless this argument is recorded.
KernelArguments* recorded_arguments(cl_kernel kernel, cl_uint index) {
  KernelRecord* record = kernels.find(kernel);
  return record != nullptr && index < record->arguments.all.size() ? &record->arguments : nullptr;
}

cl_int on_set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  KernelArguments* arguments = recorded_arguments(kernel, index);
  const cl_int error = api.clSetKernelArg(kernel, index, size, value);
  if (arguments == nullptr) return error;
  // The value may be a handle or a scalar, so it is looked up and never dereferenced.
  const void* handle = nullptr;
  if (error == CL_SUCCESS && value != nullptr && size == sizeof handle)
    std::memcpy(&handle, value, sizeof handle);
  const ObjectRecord* object = objects.find(handle);
  if (error == CL_SUCCESS)
    attempt([&] {
      arguments->set(index, size, value, object != nullptr ? object->serial : 0,
                     object != nullptr ? object->skip_reason : Reason::none);
    });
  return error;
}

cl_int set_svm_argument(cl_kernel kernel, cl_uint index, const void* pointer) {
  const cl_int error = api.clSetKernelArgSVMPointer(kernel, index, pointer);
  KernelArguments* arguments = recorded_arguments(kernel, index);
  if (error == CL_SUCCESS && arguments != nullptr)
    arguments->set(index, sizeof pointer, nullptr, 0, Reason::svm_argument);
  return error;
}

cl_int set_execution_info(cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                          const void* value) {
  const cl_int error = api.clSetKernelExecInfo(kernel, name, size, value);
  KernelRecord* record = kernels.find(kernel);
  if (error != CL_SUCCESS || record == nullptr) return error;
  if (name == arm::batch_modifier && size == sizeof record->batch)
    std::memcpy(&record->batch, value, size);
  // Any but Arm's scheduling controls may let the kernel reach memory that is no argument.
  if (name != arm::batch_modifier && name != arm::batch_size && name != arm::warp_limit)
    record->arguments.reaches_svm = true;
  return error;
}

template <auto Function, Reason Why = Reason::none>
void hook_creator(Table& table) {
  hook(table.*Function, on_create<Function, Why>);
}

}  // namespace

void hook_arguments(Table& table) {
  hook_creator<&Table::clCreateBuffer>(table);
  hook_creator<&Table::clCreateBufferWithProperties>(table);
  hook_creator<&Table::clCreateImage>(table);
  hook_creator<&Table::clCreateImage2D>(table);
  hook_creator<&Table::clCreateImage3D>(table);
  hook_creator<&Table::clCreateImageWithProperties>(table);
  hook_creator<&Table::clCreateSampler>(table);
  hook_creator<&Table::clCreateSamplerWithProperties>(table);
  hook_creator<&Table::clCreatePipe, Reason::pipe_argument>(table);
  hook_creator<&Table::clCreateFromGLBuffer, Reason::interop_argument>(table);
  hook_creator<&Table::clCreateFromGLTexture, Reason::interop_argument>(table);
  hook_creator<&Table::clCreateFromGLTexture2D, Reason::interop_argument>(table);
  hook_creator<&Table::clCreateFromGLTexture3D, Reason::interop_argument>(table);
  hook_creator<&Table::clCreateFromGLRenderbuffer, Reason::interop_argument>(table);
  hook_creator<&Table::clCreateFromEGLImageKHR, Reason::interop_argument>(table);
  hook(table.clCreateSubBuffer, create_sub_buffer);
  hook(table.clRetainMemObject, on_retain<&Table::clRetainMemObject, objects>);
  hook(table.clReleaseMemObject, on_release<&Table::clReleaseMemObject, objects>);
  hook(table.clRetainSampler, on_retain<&Table::clRetainSampler, objects>);
  hook(table.clReleaseSampler, on_release<&Table::clReleaseSampler, objects>);
  hook(table.clSetKernelArg, on_set_argument);
  hook(table.clSetKernelArgSVMPointer, set_svm_argument);
  hook(table.clSetKernelExecInfo, set_execution_info);
}

}  // namespace lwstune
