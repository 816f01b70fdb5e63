#include "common/opencl/origin.hpp"

#include <unistd.h>

#include <algorithm>
#include <span>

#include "common/files.hpp"
#include "common/opencl/library_file.hpp"
#include "common/opencl/opencl.hpp"
#include "common/opencl_names.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

// Every variable with a driver's prefix is taken to change its code, unless it is known not to.
constexpr std::string_view driver_prefixes =
    "POCL_ CUDA_ GPU_ AMD_OCL_ AMD_COMGR_ AMD_DEBUG ROCR_ HSA_ CL_CONFIG_ IGC_ OverrideDefaultFP64 "
    "NEOReadDebugKeys ZE_ VOLCANO_ INTEL_DEBUG RUSTICL_ CLOVER_ CLC_DEBUG GALLIVM_ LP_NATIVE_ "
    "ACO_DEBUG NIR_DEBUG OCLGRIND_ CLVK_ MALI_";

// These choose a driver or a device, which the device's id covers, or only set up logs and caches.
constexpr std::string_view harmless_prefixes =
    "POCL_DEVICES POCL_AFFINITY POCL_CACHE_ POCL_KERNEL_CACHE POCL_DEBUG POCL_TRACING "
    "POCL_MAX_PTHREAD_COUNT POCL_PTHREAD_MIN_THREADS POCL_CPU_MAX_CU_COUNT POCL_CPU_MIN_CU_COUNT "
    "POCL_MAX_COMPUTE_UNITS POCL_MEMORY_LIMIT POCL_LEAVE_KERNEL_COMPILER_TEMP_FILES POCL_SIGUSR2 "
    "POCL_STARTUP_DELAY CUDA_CACHE_ CUDA_DEVICE_ CUDA_MPS_ CUDA_MODULE_ CUDA_LAUNCH_BLOCKING "
    "CUDA_ARCH CUDA_TOOLKIT_ GPU_DEVICE_ORDINAL GPU_MAX_ALLOC_PERCENT GPU_MAX_HEAP_SIZE "
    "GPU_SINGLE_ALLOC_PERCENT GPU_COUNT ZE_AFFINITY_MASK ZE_FLAT_DEVICE_HIERARCHY RUSTICL_ENABLE "
    "RUSTICL_DEVICE_TYPE CLVK_LOG CLVK_CACHE_";

// Toolkits, containers and schedulers set these to say what is installed or allotted.
constexpr std::string_view harmless_endings =
    "_VISIBLE_DEVICES _HOME _PATH _ROOT _DIR CUDA_VERSION CUDA_DRIVER_VERSION";

constexpr std::string_view loader_prefixes = "OCL_ICD_ OPENCL_VENDOR_PATH LD_LIBRARY_PATH";

bool has_prefix(std::string_view name, std::string_view prefixes) {
  return std::ranges::any_of(split(prefixes, ' '),
                             [&](std::string_view prefix) { return name.starts_with(prefix); });
}

// The Khronos and NVIDIA loaders split colon-separated variables in place, so getenv sees only the
// first item. /proc/self/environ still has the other items, as entries without a name.
void restore_cut_lists(Variables& variables) {
  constexpr const char* first_environment = "/proc/self/environ";
  if (access(first_environment, R_OK) != 0) return;
  const std::string entries = read_file(first_environment);
  std::string* list = nullptr;
  for (const std::string_view entry : split(entries, '\0')) {
    const size_t sign = entry.find('=');
    if (sign != std::string_view::npos) {
      const auto found = variables.find(std::string(entry.substr(0, sign)));
      list = found != variables.end() && found->second == entry.substr(sign + 1) ? &found->second
                                                                                 : nullptr;
    } else if (list != nullptr && !entry.empty()) {
      list->append(":").append(entry);
    }
  }
}

Variables variables_where(bool (*wanted)(std::string_view)) {
  Variables variables;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t sign = text.find('=');
    if (sign != std::string_view::npos && wanted(text.substr(0, sign))) {
      variables.emplace(text.substr(0, sign), text.substr(sign + 1));
    }
  }
  return variables;
}

}  // namespace

bool is_compiler_variable(std::string_view name) {
  const auto ends_it = [&](std::string_view ending) { return name.ends_with(ending); };
  return has_prefix(name, driver_prefixes) && !has_prefix(name, harmless_prefixes) &&
         std::ranges::none_of(split(harmless_endings, ' '), ends_it);
}

bool is_driver_variable(std::string_view name) {
  return has_prefix(name, loader_prefixes) || has_prefix(name, driver_prefixes);
}

Variables driver_variables() {
  Variables variables = variables_where(is_driver_variable);
  restore_cut_lists(variables);
  return variables;
}

Variables compiler_variables() {
  return variables_where(is_compiler_variable);
}

Provenance provenance(const DeviceFacts& device, const CodeIds& ids) {
  // `api` points into the ICD loader unless another layer lies between; then record no loader.
  std::string loader = opencl_library_path();
  if (!is_opencl_name(loader)) loader.clear();
  return {device.id, device.compute_units, ids.program,
          Origin{loader, driver_variables(), thread_stack_size()}, ids.kernel};
}

}  // namespace lwstune
