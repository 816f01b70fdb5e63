#include "common/opencl/devices.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <algorithm>
#include <charconv>
#include <cstring>

#include "common/opencl/extensions.hpp"
#include "common/opencl/library_file.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

// Null if that memory cannot be read, which the kernel tells a writer to a pipe without a signal.
const char* pointer_at(const void* address) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot make a pipe to identify the driver");
  const char* pointer = nullptr;
  if (write(ends[1], address, sizeof pointer) == sizeof pointer)
    std::memcpy(&pointer, address, sizeof pointer);
  for (const int end : ends) close(end);
  return pointer;
}

// Identifies the driver's library file. An ICD's objects begin with a pointer to its dispatch
// table, whose functions lie in that library. Other drivers are the OpenCL library themselves.
std::string driver_build(cl_device_id device) {
  const char* table = pointer_at(device);
  const std::string build =
      table != nullptr
          ? library_build(pointer_at(table + offsetof(cl_icd_dispatch, clGetDeviceInfo)))
          : "";
  return build.empty() ? library_build(reinterpret_cast<const void*>(api.clGetDeviceInfo)) : build;
}

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  cl_uint count = 0;
  if (api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_device_id> devices(count);
  check(api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr),
        "list devices");
  return devices;
}

}  // namespace

DeviceFacts describe(cl_device_id device) {
  const auto query = api.clGetDeviceInfo;
  const auto text = [&](cl_device_info name) {
    return std::string(trimmed(info_text(query, device, name)));
  };
  auto* const platform = info<cl_platform_id>(query, device, CL_DEVICE_PLATFORM);
  const auto type = info<cl_device_type>(query, device, CL_DEVICE_TYPE);
  const auto axes = info_list<size_t>(query, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  DeviceFacts facts{
      .name = text(CL_DEVICE_NAME),
      .vendor = text(CL_DEVICE_VENDOR),
      .version = text(CL_DEVICE_VERSION),
      .platform = info_text(api.clGetPlatformInfo, platform, CL_PLATFORM_NAME),
      .platform_version = info_text(api.clGetPlatformInfo, platform, CL_PLATFORM_VERSION),
      .driver = text(CL_DRIVER_VERSION),
      .driver_build = driver_build(device),
      .compute_units = info<cl_uint>(query, device, CL_DEVICE_MAX_COMPUTE_UNITS),
      .memory = {info<cl_ulong>(query, device, CL_DEVICE_GLOBAL_MEM_SIZE)},
      .max_allocation = {info<cl_ulong>(query, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)}};
  if ((type & CL_DEVICE_TYPE_GPU) != 0) facts.type = DeviceType::gpu;
  if ((type & CL_DEVICE_TYPE_CPU) != 0) facts.type = DeviceType::cpu;
  facts.limits.max_group = info<size_t>(query, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  for (unsigned axis = 0; axis < Size::max_dims && axis < axes.size(); ++axis) {
    facts.limits.max_axes[axis] = axes[axis];
  }
  facts.id = identify(facts);
  return facts;
}

bool has_extension(cl_device_id device, std::string_view name) {
  return contains(' ' + info_text(api.clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS) + ' ',
                  fmt::format(" {} ", name));
}

cl_bitfield scheduling_controls(cl_device_id device) {
  cl_bitfield controls = 0;
  if (has_extension(device, "cl_arm_scheduling_controls"))
    api.clGetDeviceInfo(device, arm::scheduling_controls, sizeof controls, &controls, nullptr);
  return controls;
}

std::vector<Device> all_devices() {
  cl_uint count = 0;
  api.clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  if (count > 0) check(api.clGetPlatformIDs(count, platforms.data(), nullptr), "list platforms");
  std::vector<Device> devices;
  for (cl_platform_id platform : platforms) {
    for (cl_device_id device : devices_of(platform)) devices.push_back({device, describe(device)});
  }
  if (devices.empty()) {
    fail("no OpenCL device was found; install your GPU's driver, or pocl-opencl-icd for the CPU");
  }
  return devices;
}

Device choose_device(const std::vector<Device>& devices, std::string_view choice) {
  if (choice.empty()) {
    const auto gpu = std::ranges::find_if(
        devices, [](const Device& device) { return device.facts.type == DeviceType::gpu; });
    return gpu != devices.end() ? *gpu : devices.front();
  }
  size_t index = 0;
  const auto [rest, error] = std::from_chars(choice.begin(), choice.end(), index);
  const bool is_number = error == std::errc{} && rest == choice.end();
  if (is_number && index < devices.size()) return devices[index];
  const Device* match = nullptr;
  std::string known;
  for (const Device& device : devices) {
    known += fmt::format("\n  {}: {}", &device - devices.data(), device.facts.name);
  }
  // A long number, such as 4090, is part of a name; a short one is an index that is too large.
  for (const Device& device : devices) {
    if ((is_number && choice.size() < 3) || !matches_device(device.facts, choice)) continue;
    if (match != nullptr && match->facts.id != device.facts.id) {
      fail("'{}' matches several devices; give an index:{}", choice, known);
    }
    if (match == nullptr) match = &device;
  }
  if (match == nullptr) fail("no device matches '{}'; the devices are:{}", choice, known);
  return *match;
}

Device find_device(const std::vector<Device>& devices, const DeviceId& id, uint32_t compute_units) {
  for (const Device& device : devices) {
    if (device.facts.id == id) return device;
  }
  for (const Device& parent : devices) {
    if (parent.facts.compute_units <= compute_units) continue;
    const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, compute_units,
                                                   CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    cl_device_id part = nullptr;
    if (api.clCreateSubDevices(parent.handle, counts, 1, &part, nullptr) != CL_SUCCESS) continue;
    if (DeviceFacts facts = describe(part); facts.id == id) return {part, std::move(facts)};
    api.clReleaseDevice(part);
  }
  fail("no device has the id {}; its driver may have been updated", id.text);
}

}  // namespace lwstune
