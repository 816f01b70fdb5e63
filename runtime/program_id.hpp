#pragma once

#include <map>
#include <set>
#include <string>

#include "core/program.hpp"

namespace lwstune {

// The text of every file that an #include could reach, by the name in the directive.
using Headers = std::map<std::string, std::set<std::string>>;

struct Identity {
  ProgramId id;
  Headers headers;
  std::string unpinned;  // Why there may be more of them; empty if there cannot be.
  bool uses_time = false;
};

// Reads the headers and this process's compiler variables. No path is hashed unless the source or
// the options spell it, so equal programs in different folders share an id.
Identity identify(const ProgramSpec& program);

}  // namespace lwstune
