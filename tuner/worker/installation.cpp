#include "tuner/worker/installation.hpp"

#include "common/text.hpp"

namespace lwstune {

const Installation& Installation::own() {
  static const Installation found = [] {
    const fs::path bin = fs::canonical("/proc/self/exe").parent_path();
    const auto locate = [&](const fs::path& folder) {
      const fs::path prefix = "/prefix";
      return (bin / (prefix / folder).lexically_relative(prefix / LWSTUNE_BIN_DIR))
          .lexically_normal();
    };
    const fs::path own = locate(LWSTUNE_PRIVATE_DIR);
    return Installation{own / "lwstune-worker", own / "liblwstune-layer.so", own / "shim",
                        own / "shim-dev", locate(LWSTUNE_CORPUS_DIR)};
  }();
  return found;
}

std::string Installation::without_interceptor(std::string_view list) const {
  std::string rest;
  for (const std::string_view entry : split(list, ':')) {
    if (entry.starts_with(shim_folder.native()) || entry == layer.native()) continue;
    rest.append(entry).append(":");
  }
  if (!rest.empty()) rest.pop_back();
  return rest;
}

}  // namespace lwstune
