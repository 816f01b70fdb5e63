#pragma once

#include <variant>

#include "common/opencl/opencl.hpp"
#include "common/workload.hpp"

namespace lwstune {

// What a kernel's argument is set to, with live OpenCL objects.
using LiveArgument = std::variant<NullArgument, ScalarArgument, LocalArgument, cl_mem, cl_sampler>;

// Returns what clSetKernelArg does.
inline cl_int set_argument(cl_kernel kernel, cl_uint index, const LiveArgument& argument) {
  const auto set = [&](size_t size, const void* value) {
    return api.clSetKernelArg(kernel, index, size, value);
  };
  if (const auto* memory = std::get_if<cl_mem>(&argument)) return set(sizeof(cl_mem), memory);
  if (const auto* scalar = std::get_if<ScalarArgument>(&argument))
    return set(scalar->bytes.size(), scalar->bytes.data());
  if (const auto* sampler = std::get_if<cl_sampler>(&argument))
    return set(sizeof(cl_sampler), sampler);
  const auto* local = std::get_if<LocalArgument>(&argument);
  return set(local != nullptr ? local->size.count : sizeof(cl_mem), nullptr);
}

}  // namespace lwstune
