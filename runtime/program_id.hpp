#pragma once

#include <string>
#include <vector>

#include "core/program.hpp"

namespace lwstune {

struct Identity {
  ProgramId id;
  std::vector<std::string> headers;  // The text of every file that an #include could reach.
  std::string unpinned;              // Why there may be more of them; empty if there cannot be.
  bool uses_time = false;
};

// Reads the headers and this process's compiler variables. No path is hashed unless the source or
// the options spell it, so equal programs in different folders share an id.
Identity identify(const ProgramSpec& program);

}  // namespace lwstune
