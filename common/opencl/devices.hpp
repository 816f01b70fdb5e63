#pragma once

#include <string_view>
#include <vector>

#include "common/device.hpp"
#include "common/opencl/opencl.hpp"

namespace lwstune {

struct Device {
  cl_device_id handle = nullptr;
  DeviceFacts facts;
  Properties properties{};  // For the contexts and queues that time launches on it.
};

DeviceFacts describe(cl_device_id device);

bool has_extension(cl_device_id device, std::string_view name);
// The bits of Arm's query; zero on other devices.
cl_bitfield scheduling_controls(cl_device_id device);

// The devices of all platforms, in the ICD loader's order. Throws if there is none.
std::vector<Device> all_devices();

// By index, type or part of a name; with no choice the first GPU, else the first device.
Device choose_device(const std::vector<Device>& devices, std::string_view choice);

// The device with this id. A sub-device is created again by partitioning its parent.
Device find_device(const std::vector<Device>& devices, const DeviceId& id, uint32_t compute_units);

}  // namespace lwstune
