#include "common/opencl/device_info.hpp"

#include <algorithm>
#include <charconv>

#include "common/opencl/build.hpp"

namespace lwstune {
namespace {

// The first number after `word`; zero if there is none.
uint32_t number_after(std::string_view text, std::string_view word) {
  const size_t digits = text.find_first_of("0123456789", text.find(word));
  uint32_t number = 0;
  if (digits != std::string_view::npos)
    std::from_chars(text.data() + digits, text.data() + text.size(), number);
  return number;
}

void classify_mali(std::string_view name, DeviceInfo& info) {
  info.family = Family::mali;
  const uint32_t model = number_after(name, "");
  constexpr std::array bifrost{31U, 51U, 52U, 71U, 72U, 76U};
  if (contains(name, "mali-t")) {
    info.mali = MaliArchitecture::midgard;
  } else if (model != 0) {
    info.mali = std::ranges::count(bifrost, model) > 0 ? MaliArchitecture::bifrost
                                                       : MaliArchitecture::valhall;
  }
  // The first digit of a Mali-G model number gives its performance class.
  const uint32_t rank = model / (model >= 100 ? 100 : 10);
  if (info.mali == MaliArchitecture::valhall) {
    info.tier = rank >= 7 ? Tier::top : (rank >= 5 ? Tier::medium : Tier::low);
  } else {
    info.tier = info.mali == MaliArchitecture::bifrost && rank >= 7 ? Tier::medium : Tier::low;
  }
}

void classify_adreno(const DeviceFacts& facts, DeviceInfo& info) {
  info.family = Family::adreno;
  // Most Adreno drivers give the model number only in CL_DEVICE_VERSION.
  uint32_t model = number_after(lowercase(facts.name), "adreno");
  if (model == 0) model = number_after(lowercase(facts.version), "adreno");
  info.adreno_generation = model / 100;
  info.tier = model >= 730 ? Tier::top : (model >= 600 ? Tier::medium : Tier::low);
}

// clGetDeviceInfo, but zero if the query fails, as it does on a driver too old to know it.
template <class Value>
Value optional_info(cl_device_id device, cl_device_info name) {
  Value value{};
  return api.clGetDeviceInfo(device, name, sizeof value, &value, nullptr) == CL_SUCCESS ? value
                                                                                        : Value{};
}

size_t preferred_multiple(cl_device_id device) {
  if (const auto told = optional_info<size_t>(device, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE))
    return told;
  if (optional_info<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) return 1;
  const auto context =
      create("create a context", api.clCreateContext, nullptr, 1U, &device, nullptr, nullptr);
  const auto program =
      build(context.get(), device, {.code = "kernel void probe(global int* out) { *out = 0; }"});
  const auto kernel = create("create a kernel", api.clCreateKernel, program.get(), "probe");
  return info<size_t>(api.clGetKernelWorkGroupInfo, kernel.get(), device,
                      CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
}

}  // namespace

DeviceInfo classify(const DeviceFacts& facts) {
  DeviceInfo info{.id = facts.id.text,
                  .name = facts.name,
                  .driver = facts.driver,
                  .is_gpu = facts.type == DeviceType::gpu,
                  .compute_units = facts.compute_units,
                  .max_group = facts.limits.max_group,
                  .max_axes = facts.limits.max_axes,
                  .memory_bytes = facts.memory.count,
                  .max_allocation_bytes = facts.max_allocation.count};
  const std::string name = lowercase(facts.name);
  const std::string text = name + ' ' + lowercase(facts.vendor);
  if (contains(name, "mali") || contains(name, "immortalis")) {
    classify_mali(name, info);
  } else if (contains(name, "adreno")) {
    classify_adreno(facts, info);
  } else if (contains(text, "nvidia")) {
    info.family = Family::nvidia;
  } else if (contains(text, "intel")) {
    info.family = Family::intel;
  } else if (info.is_gpu && (contains(text, "radeon") || contains(text, "advanced micro") ||
                             contains(text, "amd"))) {
    info.family = Family::radeon;
  }
  info.prefers_images = info.is_gpu && info.family != Family::mali && info.family != Family::intel;
  return info;
}

DeviceInfo inspect(const Device& device) {
  DeviceInfo info = classify(device.facts);
  cl_device_id handle = device.handle;
  const auto has = [&](std::string_view name) { return has_extension(handle, name); };
  info.preferred_multiple = preferred_multiple(handle);
  info.local_memory_bytes = optional_info<cl_ulong>(handle, CL_DEVICE_LOCAL_MEM_SIZE);
  info.cache_bytes = optional_info<cl_ulong>(handle, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  if (optional_info<cl_bool>(handle, CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE) {
    info.max_image = {optional_info<size_t>(handle, CL_DEVICE_IMAGE2D_MAX_WIDTH),
                      optional_info<size_t>(handle, CL_DEVICE_IMAGE2D_MAX_HEIGHT)};
  }
  info.prefers_images = info.prefers_images && !info.max_image.is_null();
  info.has_fp16 = has("cl_khr_fp16");
  info.has_int8_dot = has("cl_khr_integer_dot_product") || has("cl_arm_integer_dot_product_int8") ||
                      has("cl_qcom_dot_product8");
  info.has_sub_groups = has("cl_khr_subgroups") || has("cl_intel_subgroups") ||
                        optional_info<cl_uint>(handle, CL_DEVICE_MAX_NUM_SUB_GROUPS) > 0;
  info.has_svm = optional_info<cl_device_svm_capabilities>(handle, CL_DEVICE_SVM_CAPABILITIES) != 0;
  info.has_non_uniform_groups = has_non_uniform_groups(device);
  info.has_queue_priorities = has("cl_khr_priority_hints");
  return info;
}

bool has_non_uniform_groups(const Device& device) {
  return device.facts.version.starts_with("OpenCL 2") ||
         has_extension(device.handle, "cl_arm_non_uniform_work_group_size") ||
         optional_info<cl_bool>(device.handle, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) !=
             CL_FALSE;
}

bool allows_non_uniform_groups(const Device& device, const ProgramSpec& program) {
  bool is_allowed = false;
  for (const std::string& option : words(program.options)) {
    if (option == "-cl-uniform-work-group-size") return false;
    is_allowed = is_allowed || option == "-cl-arm-non-uniform-work-group-size" ||
                 (option.starts_with("-cl-std=CL") && !option.starts_with("-cl-std=CL1"));
  }
  return is_allowed && has_non_uniform_groups(device);
}

}  // namespace lwstune
