#pragma once

#include "lwstune/device_info.hpp"
#include "runtime/devices.hpp"

namespace lwstune {

constexpr std::array<std::string_view, 6> names(Family /*tag*/) {
  return {"other", "nvidia", "radeon", "intel", "mali", "adreno"};
}
constexpr std::array<std::string_view, 4> names(MaliArchitecture /*tag*/) {
  return {"none", "midgard", "bifrost", "valhall"};
}
constexpr std::array<std::string_view, 4> names(Tier /*tag*/) {
  return {"none", "low", "medium", "top"};
}

// The part that follows from a device's names and limits.
DeviceInfo classify(const DeviceFacts& facts);
// All of it. Before OpenCL 3.0 this builds a small kernel, to learn the preferred multiple.
DeviceInfo inspect(const Device& device);

}  // namespace lwstune
