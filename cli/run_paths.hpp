#pragma once

#include <vector>

#include "core/files.hpp"

namespace lwstune {

// The folders in which an executable asks for its libraries to be looked for.
struct RunPaths {
  std::vector<fs::path> folders;
  bool beat_library_path = false;  // DT_RPATH does; DT_RUNPATH does not.
};

// Looks for the program on PATH. A script, or anything else that is not ELF, has none.
RunPaths run_paths_of(const std::string& program);

}  // namespace lwstune
