#pragma once

#include <string>
#include <vector>

#include "common/files.hpp"

namespace lwstune {

struct CheckReport {
  size_t results = 0;  // Intact ones only, as for `binaries`.
  size_t binaries = 0;
  std::vector<std::string> problems;
};

// Reads every page, decodes every row and verifies every checksum. A repair keeps every row that
// can still be read, and the file as it was under `damaged_copy(file)`.
CheckReport check_store(const fs::path& file, bool repair);

inline fs::path damaged_copy(const fs::path& file) {
  return file.native() + ".damaged";
}

}  // namespace lwstune
