#pragma once

#include <map>
#include <set>
#include <string>

#include "common/program.hpp"

namespace lwstune {

// A program's id, and the headers that went into it.
struct Identity {
  ProgramId id;
  Headers headers;
  // The same files by the paths at which they were found. Empty unless a copy of them under another
  // root would give the same id.
  std::map<std::string, SharedText> files;
  std::string unpinned;  // Why some headers may have been missed; empty if none can be.
  bool uses_time = false;
  ProgramId old_id{};  // The id in stores of format 1, where the paths of the -I folders counted.
  bool uses_paths = false;    // The paths of its headers may end up in the binary.
  bool has_includes = false;  // Otherwise no file can change the id.

  // Whether the id covers everything that the binary depends on, so that it is safe to cache.
  bool can_be_stored() const { return unpinned.empty() && !uses_time; }
};

// Where the headers are read: from their files, or from `ProgramSpec::headers`.
enum class HeaderSource : uint8_t { files, copies };

// Hashes the code and options and, for a source, its headers and this process's compiler variables.
// Where its folders lie does not count.
Identity identify(const ProgramSpec& program, HeaderSource source = HeaderSource::files);

// The build options of all of a program's sources, and those that the driver's variables may add.
std::string all_options(const ProgramSpec& program);

// C++ for OpenCL calls functions without naming them.
bool may_be_cpp(std::string_view options);

}  // namespace lwstune
