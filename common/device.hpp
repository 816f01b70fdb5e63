#pragma once

#include <cstdint>
#include <string>

#include "common/id.hpp"
#include "common/names.hpp"
#include "common/size.hpp"
#include "common/text.hpp"
#include "common/units.hpp"

namespace lwstune {

enum class DeviceType : uint8_t { cpu, gpu, other };
constexpr std::array<std::string_view, 3> names(DeviceType /*tag*/) {
  return {"cpu", "gpu", "other"};
}

// What the store records about a device and its driver.
struct DeviceFacts {
  DeviceId id;
  std::string name;
  std::string vendor;
  std::string version;
  std::string platform;
  std::string platform_version;
  std::string driver;
  std::string driver_build;  // Tells apart package revisions that share a version string.
  DeviceType type = DeviceType::other;
  uint32_t compute_units = 1;
  Limits limits;
  Bytes memory;
  Bytes max_allocation;
};

// A device's measured peak rates, in bytes and floating-point operations per second.
struct Peaks {
  double bytes = 0;
  double flops = 0;
};

// Whether a user's text picks this device: its id, its type, or part of its name or its platform's.
inline bool matches_device(const DeviceFacts& facts, std::string_view text) {
  return text == facts.id.text || lowercase(text) == name_of(facts.type) ||
         contains(lowercase(facts.name + '\n' + facts.platform), lowercase(text));
}

// The id under which a device's results are stored. It leaves out serial numbers and memory size,
// so that machines with the same device and driver share results.
inline DeviceId identify(const DeviceFacts& facts) {
  Hasher hasher;
  hasher.add(facts.platform).add(facts.platform_version).add(facts.name).add(facts.version);
  hasher.add(facts.driver).add(facts.driver_build).add(std::to_string(facts.compute_units));
  return {hasher.finish().substr(0, 16)};
}

}  // namespace lwstune
