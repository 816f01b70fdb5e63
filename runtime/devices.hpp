#pragma once

#include <string_view>
#include <vector>

#include "core/device.hpp"
#include "runtime/opencl.hpp"

namespace lwstune {

struct Device {
  cl_device_id handle = nullptr;
  DeviceFacts facts;
};

DeviceFacts describe(cl_device_id device);

// In the loader's order. Throws, with the remedy, when there is none.
std::vector<Device> all_devices();

// By index, type or part of a name; with no choice the first GPU, else the first device.
Device choose_device(const std::vector<Device>& devices, std::string_view choice);

// The device with this id, cut again from its parent if it was a sub-device.
Device find_device(const std::vector<Device>& devices, const DeviceId& id, uint32_t compute_units);

}  // namespace lwstune
