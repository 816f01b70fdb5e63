#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/id.hpp"
#include "common/names.hpp"
#include "common/shared_text.hpp"
#include "common/units.hpp"

namespace lwstune {

using Variables = std::map<std::string, std::string>;

// The text of every file that an #include could reach, by the name or the macros in the directive.
using Headers = std::map<std::string, std::set<std::string>>;

enum class CodeKind : uint8_t { source, binary, il };
constexpr std::array<std::string_view, 3> names(CodeKind /*tag*/) {
  return {"source", "binary", "il"};
}

// For a program that was made by clCompileProgram and clLinkProgram.
struct Linking {
  struct Unit {
    SharedText code;
    std::string options;
  };
  std::string options;
  std::vector<Unit> others;                   // The sources after the first.
  std::map<std::string, SharedText> headers;  // Those given to clCompileProgram, by name.
};

// All that is needed to build a program again.
struct ProgramSpec {
  CodeKind kind = CodeKind::source;
  SharedText code;
  std::string options;
  std::string directory;  // Where relative includes are resolved.
  std::string root;       // If set, absolute -I paths are taken to be under this folder.
  // By path, the headers as they were when the host built it. Empty where they could not be copied.
  std::map<std::string, SharedText> headers{};
  std::optional<Linking> linking{};
};

// The context and queue properties that can change a kernel's speed, by their OpenCL constants.
using Properties = std::map<uint64_t, uint64_t>;

// What can affect a driver in the process that a launch was captured in.
struct Origin {
  std::string loader;
  Variables variables;
  Bytes stack;  // The size of a new thread's stack; zero for hand-written workloads.

  bool operator==(const Origin&) const = default;
};

// The result of one clGet*Info query, kept so that it can be returned again.
struct Answer {
  int32_t error = 0;
  std::string value;
};

// A program binary, with the query results of its build from source (see opencl/answers.hpp).
struct Binary {
  std::string bytes;
  std::map<std::string, Answer> answers;
  Duration build_time{};
};

// Of its code and headers.
inline Bytes size_of(const ProgramSpec& program) {
  Bytes size{program.code->size()};
  for (const auto& [path, text] : program.headers) size.count += text->size();
  return size;
}

}  // namespace lwstune
