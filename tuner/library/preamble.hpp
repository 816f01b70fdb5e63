#pragma once

#include <lwstune/device_info.hpp>
#include <lwstune/kernel.hpp>

namespace lwstune {

// Half-precision storage is part of OpenCL itself, so a fallback never changes a tensor's layout.
inline Precision feasible(Precision wanted, const DeviceInfo& device) {
  return wanted == Precision::fp16 && !device.has_fp16 ? Precision::fp16_storage : wanted;
}

// The type macros, to stand before a source.
std::string preamble(Precision precision, const std::map<std::string, Element>& tensors);

}  // namespace lwstune
