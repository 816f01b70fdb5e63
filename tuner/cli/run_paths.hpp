#pragma once

#include <vector>

#include "common/files.hpp"

namespace lwstune {

// An executable's own library search path.
struct RunPaths {
  std::vector<fs::path> folders;
  bool beat_library_path = false;  // DT_RPATH overrides LD_LIBRARY_PATH; DT_RUNPATH does not.
};

// Finds the program on PATH and reads its run paths. A file that is not ELF has none.
RunPaths run_paths_of(const std::string& program);

}  // namespace lwstune
