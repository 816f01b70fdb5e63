#include "common/opencl/memory_extent.hpp"

namespace lwstune {

cl_mem root_of(cl_mem memory) {
  auto* const parent = info<cl_mem>(api.clGetMemObjectInfo, memory, CL_MEM_ASSOCIATED_MEMOBJECT);
  // For a buffer over SVM memory, Intel's CPU runtime names a parent that it then refuses.
  if (parent == nullptr || ask(api.clGetMemObjectInfo, parent, CL_MEM_TYPE).error != CL_SUCCESS)
    return memory;
  return root_of(parent);
}

MemoryExtent extent_of(cl_mem memory) noexcept try {
  constexpr cl_mem_flags standard_flags = (CL_MEM_KERNEL_READ_AND_WRITE << 1) - 1;
  cl_mem root = root_of(memory);
  const auto flags = info<cl_mem_flags>(api.clGetMemObjectInfo, root, CL_MEM_FLAGS);
  // Vendors' flags and properties import memory from elsewhere.
  if (flags > standard_flags ||
      ask(api.clGetMemObjectInfo, root, CL_MEM_PROPERTIES).value.size() > sizeof(cl_mem_properties))
    return {};
  const bool is_hosts = (flags & CL_MEM_USE_HOST_PTR) != 0;
  MemoryExtent extent{true, is_hosts ? nullptr : root,
                      is_hosts ? info<uintptr_t>(api.clGetMemObjectInfo, root, CL_MEM_HOST_PTR) : 0,
                      UINTPTR_MAX};
  // An image's pitch and its place in a sub-buffer are not worked out: it counts as endless.
  if (info<cl_mem_object_type>(api.clGetMemObjectInfo, memory, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
    return extent;
  if (root != memory) extent.begin += info<size_t>(api.clGetMemObjectInfo, memory, CL_MEM_OFFSET);
  extent.end = extent.begin + info<size_t>(api.clGetMemObjectInfo, memory, CL_MEM_SIZE);
  return extent;
} catch (const std::exception&) {
  return {};
}

}  // namespace lwstune
