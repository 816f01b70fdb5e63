#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/id.hpp"
#include "core/names.hpp"
#include "core/units.hpp"

namespace lwstune {

using Variables = std::map<std::string, std::string>;

enum class CodeKind : uint8_t { source, binary, il };
constexpr std::array<std::string_view, 3> names(CodeKind /*tag*/) {
  return {"source", "binary", "il"};
}

// All that is needed to build a program again.
struct ProgramSpec {
  CodeKind kind = CodeKind::source;
  std::string code;
  std::string options;
  std::string directory;  // Where relative includes are resolved.
  std::string root;       // A folder that stands for / to the include paths; empty for / itself.
};

// The process that a capture came from, as far as a driver can tell.
struct Origin {
  std::string loader;
  Variables variables;
  Bytes stack;  // The size of a new thread's stack; zero for hand-written workloads.

  bool operator==(const Origin&) const = default;
};

// The driver's answer to one query, kept so that it can be given again.
struct Answer {
  int32_t error = 0;
  std::string value;
};

// A compiled program, with the answers that a build from source gave and a binary may not.
struct Binary {
  std::string bytes;
  std::map<std::string, Answer> answers;
  Duration build_time{};
};

}  // namespace lwstune
