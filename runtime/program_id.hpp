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
  std::set<std::string> files;  // Their paths, as they were spelt.
  std::string unpinned;         // Why there may be more of them; empty if there cannot be.
  bool uses_time = false;

  // Whether a binary of it would be right for as long as the id stays the same.
  bool can_be_stored() const { return unpinned.empty() && !uses_time; }
};

// Reads the headers and this process's compiler variables. No path is hashed unless the source or
// the options spell it, so equal programs in different folders share an id.
Identity identify(const ProgramSpec& program);

}  // namespace lwstune
