#pragma once

#include "common/opencl/devices.hpp"
#include "lwstune/device_info.hpp"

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

// The part of DeviceInfo that follows from the device's names and limits, with no OpenCL call.
DeviceInfo classify(const DeviceFacts& facts);
// The whole DeviceInfo. Before OpenCL 3.0 this builds a small kernel, to learn the preferred
// work-group size multiple.
DeviceInfo inspect(const Device& device);

bool has_non_uniform_groups(const Device& device);
// Whether the device has them, and the program's build options ask for a language that does.
bool allows_non_uniform_groups(const Device& device, const ProgramSpec& program);

}  // namespace lwstune
