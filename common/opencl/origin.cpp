#include "common/opencl/origin.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "common/files.hpp"
#include "common/opencl/library_file.hpp"
#include "common/opencl/opencl.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

constexpr std::string_view compiler_prefixes[] = {"POCL_EXTRA_BUILD_FLAGS",
                                                  "POCL_WORK_GROUP_",
                                                  "POCL_VECTORIZER_",
                                                  "POCL_LLVM_CPU_NAME",
                                                  "POCL_KERNELLIB_NAME",
                                                  "POCL_IGNORE_CL_STD",
                                                  "AMD_OCL_BUILD_OPTIONS",
                                                  "AMD_OCL_LINK_OPTIONS",
                                                  "CL_CONFIG_",
                                                  "IGC_",
                                                  "OverrideDefaultFP64",
                                                  "CLOVER_EXTRA_",
                                                  "RUSTICL_FEATURES",
                                                  "OCLGRIND_BUILD_OPTIONS",
                                                  "CLVK_CLSPV_OPTIONS"};

constexpr std::string_view driver_prefixes[] = {"OCL_ICD_",  "OPENCL_VENDOR_PATH",
                                                "POCL_",     "CUDA_",
                                                "GPU_",      "AMD_OCL_",
                                                "ROCR_",     "HSA_",
                                                "RUSTICL_",  "CLOVER_",
                                                "OCLGRIND_", "CLVK_",
                                                "ZE_",       "NEOReadDebugKeys"};

bool has_prefix(std::string_view name, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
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
  return has_prefix(name, compiler_prefixes);
}

bool is_driver_variable(std::string_view name) {
  return name == "LD_LIBRARY_PATH" || is_compiler_variable(name) ||
         has_prefix(name, driver_prefixes);
}

Variables driver_variables() {
  Variables variables = variables_where(is_driver_variable);
  restore_cut_lists(variables);
  return variables;
}

Variables compiler_variables() {
  return variables_where(is_compiler_variable);
}

Provenance provenance(const DeviceFacts& device, const ProgramId& program) {
  // `api` points into the ICD loader unless another layer lies between; then record no loader.
  std::string loader = library_path(reinterpret_cast<const void*>(api.clGetPlatformIDs));
  if (!fs::path(loader).filename().native().starts_with("libOpenCL")) loader.clear();
  return {device.id, device.compute_units, program,
          Origin{loader, driver_variables(), thread_stack_size()}};
}

Bytes thread_stack_size() {
  pthread_attr_t attributes;
  size_t size = 0;
  if (pthread_getattr_default_np(&attributes) == 0) {
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
  }
  return {size};
}

}  // namespace lwstune
