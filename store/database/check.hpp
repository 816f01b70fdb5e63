#pragma once

#include <string>
#include <vector>

#include "common/files.hpp"

namespace lwstune {

struct CheckReport {
  size_t results = 0;  // Intact ones only, as for `binaries`.
  size_t binaries = 0;
  std::vector<std::string> problems;
  fs::path old_file;  // After a repair, the store as it was.
};

// Reads every page, decodes every row and verifies every checksum. A repair keeps every sound row.
CheckReport check_store(const fs::path& file, bool repair);

}  // namespace lwstune
