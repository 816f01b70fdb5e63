#pragma once

#include <map>
#include <set>
#include <string>

#include "common/program.hpp"

namespace lwstune {

// The text of every file that an #include could reach, by the name or the macros in the directive.
using Headers = std::map<std::string, std::set<std::string>>;

// A program's id, and the headers that went into it.
struct Identity {
  ProgramId id;
  Headers headers;
  // The same files by the paths at which they were found. Empty unless a copy of them under another
  // root would give the same id.
  std::map<std::string, SharedText> files;
  std::string unpinned;  // Why some headers may have been missed; empty if none can be.
  bool uses_time = false;

  // Whether the id covers everything that the binary depends on, so that it is safe to cache.
  bool can_be_stored() const { return unpinned.empty() && !uses_time; }
};

// Hashes the code and options and, for a source, its headers and this process's compiler variables.
// Only paths that these spell out count, so equal programs in different folders share an id.
Identity identify(const ProgramSpec& program);

}  // namespace lwstune
