#include "tuner/worker/installation.hpp"

#include "common/opencl/library_file.hpp"
#include "common/text.hpp"

namespace lwstune {

const Installation& Installation::own() {
  static const Installation found = [] {
    const fs::path library = library_path(reinterpret_cast<const void*>(&Installation::own));
    const bool is_library = library.filename().native().starts_with("liblwstune.");
    const fs::path here = fs::canonical(is_library ? library : "/proc/self/exe").parent_path();
    const auto locate = [&](const fs::path& folder) {
      const fs::path prefix = "/prefix";
      return (here / (prefix / folder)
                         .lexically_relative(
                             prefix / (is_library ? fs::path(LWSTUNE_PRIVATE_DIR).parent_path()
                                                  : LWSTUNE_BIN_DIR)))
          .lexically_normal();
    };
    const fs::path own = locate(LWSTUNE_PRIVATE_DIR);
    return Installation{own / "lwstune-worker",
                        own / "liblwstune-layer.so",
                        own / "shim",
                        own / "shim-dev",
                        locate(LWSTUNE_CORPUS_DIR),
                        locate(LWSTUNE_BIN_DIR) / "lwstune",
                        own / "liblwstune-audit.so"};
  }();
  return found;
}

std::string Installation::without_interceptor(std::string_view list) const {
  std::string rest;
  for (const std::string_view entry : split(list, ':')) {
    if (entry.starts_with(shim_folder.native()) || entry == layer.native() ||
        entry == audit.native())
      continue;
    rest.append(entry).append(":");
  }
  if (!rest.empty()) rest.pop_back();
  return rest;
}

}  // namespace lwstune
