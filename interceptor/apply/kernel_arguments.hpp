#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "common/reason.hpp"

namespace lwstune {

// One clSetKernelArg.
struct ArgumentRecord {
  size_t size = 0;
  std::string bytes;    // Empty where the value was NULL.
  uint64_t object = 0;  // The serial number of the object that `bytes` is a handle of, or 0.
  Reason skip_reason = Reason::unknown_pointer;  // Until a call that we saw sets the argument.
  uint64_t version = 0;                          // The kernel's, when this last changed.

  // Null unless the value has a handle's size.
  void* handle() const {
    void* value = nullptr;
    if (bytes.size() == sizeof value) std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }
};

// What a kernel object's arguments are set to, since OpenCL cannot read them back.
struct KernelArguments {
  std::vector<ArgumentRecord> all;
  uint64_t version = 1;         // Grows with every change,
  uint64_t object_version = 1;  // and this with every change that may involve memory.
  bool reaches_svm = false;

  void set(size_t index, size_t size, const void* value, uint64_t object, Reason skip_reason) {
    ArgumentRecord& argument = all[index];
    const std::string_view bytes =
        value != nullptr ? std::string_view(static_cast<const char*>(value), size) : "";
    if (argument.size == size && argument.bytes == bytes && argument.object == object &&
        argument.skip_reason == skip_reason)
      return;
    argument.version = ++version;
    if (size == sizeof(void*) || argument.size == sizeof(void*)) object_version = version;
    // In case the assignment throws.
    argument.skip_reason = Reason::unknown_pointer;
    argument.bytes.assign(bytes);
    argument.size = size;
    argument.object = object;
    argument.skip_reason = skip_reason;
  }
};

}  // namespace lwstune
