#pragma once

#include <cstdint>

#include "common/opencl/opencl.hpp"

namespace lwstune {

// The buffer or image that a sub-buffer, or an image over a buffer, is part of; else itself.
cl_mem root_of(cl_mem memory);

// Where a buffer's or an image's bytes lie.
struct MemoryExtent {
  bool is_known = false;       // False if it may share memory in a way that OpenCL does not tell.
  const void* root = nullptr;  // Null if `begin` and `end` are addresses in the host's memory.
  uintptr_t begin = 0;
  uintptr_t end = 0;

  bool may_overlap(const MemoryExtent& other) const {
    return !is_known || !other.is_known ||
           (root == other.root && begin < other.end && other.begin < end);
  }
};

MemoryExtent extent_of(cl_mem memory) noexcept;

}  // namespace lwstune
