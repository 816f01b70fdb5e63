#pragma once

#include <lwstune/device_info.hpp>
#include <lwstune/kernel.hpp>

namespace lwstune {

// Falls back to fp16 storage, which needs no extension, so a tensor's layout never changes.
inline Precision feasible(Precision wanted, const DeviceInfo& device) {
  return wanted == Precision::fp16 && !device.has_fp16 ? Precision::fp16_storage : wanted;
}

// The OpenCL C macros (LWS_TYPE, LWS_COMPUTE, loads and stores) that are put before a source.
std::string preamble(Precision precision, const std::map<std::string, Element>& tensors);

}  // namespace lwstune
