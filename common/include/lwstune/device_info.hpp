#pragma once

#include <cstdint>
#include <string>

#include "lwstune/types.hpp"

namespace lwstune {

enum class Family : uint8_t { other, nvidia, radeon, intel, mali, adreno };
enum class MaliArchitecture : uint8_t { none, midgard, bifrost, valhall };
// A rough class among mobile GPUs, by model number. Other devices have none.
enum class Tier : uint8_t { none, low, medium, top };

// The device properties by which a program can choose its kernels and kinds of memory.
struct DeviceInfo {
  std::string id;  // The store's key for this device and driver.
  std::string name;
  std::string driver;
  bool is_gpu = false;
  Family family = Family::other;
  MaliArchitecture mali = MaliArchitecture::none;
  uint32_t adreno_generation = 0;  // 7 for an Adreno 740.
  Tier tier = Tier::none;

  uint32_t compute_units = 0;
  size_t max_group = 0;
  Size max_axes;
  size_t preferred_multiple = 1;
  uint64_t memory_bytes = 0;
  uint64_t max_allocation_bytes = 0;
  uint64_t local_memory_bytes = 0;
  uint64_t cache_bytes = 0;
  Size max_image;  // The largest 2D image; NULL without image support.

  bool has_fp16 = false;
  bool has_int8_dot = false;
  bool has_sub_groups = false;
  bool has_svm = false;
  bool has_non_uniform_groups = false;
  bool has_queue_priorities = false;
  bool prefers_images = false;  // Whether to keep tensors in images rather than buffers.
};

}  // namespace lwstune
