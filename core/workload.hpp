#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/device.hpp"
#include "core/element.hpp"
#include "core/program.hpp"
#include "core/result.hpp"
#include "core/size.hpp"

namespace lwstune {

struct ConstantFill {
  long double value = 0;
};
struct RandomFill {
  uint64_t seed = 0;
  long double min = 0;
  long double max = 1;  // Included for integers.
};
struct FileFill {
  std::string path;
  std::string checksum;  // Empty for none.
};
struct BytesFill {
  std::shared_ptr<const std::string> bytes;
};
using Fill = std::variant<ConstantFill, RandomFill, FileFill, BytesFill>;

// The numbers are OpenCL's own constants.
struct ImageLayout {
  uint32_t type = 0;
  uint32_t channel_order = 0;
  uint32_t channel_type = 0;
  Size region{1, 1, 1};  // As clEnqueueReadImage takes it: an array's length is its last axis.
};

// A buffer or an image, and what it holds before the launch.
struct Memory {
  std::string name;
  Bytes size;
  uint64_t flags = 0;  // cl_mem_flags
  std::optional<ImageLayout> image;
  Element element = Element::u8;
  Fill fill;
};

struct ScalarArgument {
  std::string bytes;
};
struct MemoryArgument {
  size_t index = 0;  // Into `Launch::memory`; two arguments with one index alias.
  Bytes origin;
  Bytes size;  // Zero for the whole; otherwise the argument is a sub-buffer.
};
struct LocalArgument {
  Bytes size;
  std::string expression;  // In place of the size, for a kernel with parameters.
};
struct SamplerArgument {
  bool normalized = false;
  uint32_t addressing = 0;
  uint32_t filter = 0;
};
struct NullArgument {};
using Argument =
    std::variant<NullArgument, ScalarArgument, MemoryArgument, LocalArgument, SamplerArgument>;

// Where a launch was captured.
struct Provenance {
  DeviceId device;
  uint32_t compute_units = 0;  // Enough to cut a sub-device again.
  ProgramId program;
  Origin origin;
};

// One launch, with all that is needed to repeat it. Without a kernel it only asks for a build.
struct Launch {
  std::shared_ptr<const ProgramSpec> program;
  std::string kernel;
  Size global;
  Size baseline;
  Size offset;
  std::vector<Memory> memory;
  std::vector<Argument> arguments;
  std::optional<DeviceType> only_for;
  std::optional<Provenance> captured;
  Fit fit = Fit::exact;
  std::vector<Size> candidates;  // None for every size that fits.
  std::optional<Space> space;    // With one, `global` is the problem's size.
  Work work;

  Shape shape() const;
  Config config(const ProgramId& id) const;
};

constexpr std::array<std::string_view, 3> names(Fit /*tag*/) {
  return {"exact", "round-up", "non-uniform"};
}

// As a configuration has them; empty for an exact fit with any size.
std::string terms_of(Fit fit, const std::vector<Size>& candidates);
// Changes with anything that changes which variant should win.
std::string terms_of(const Space& space);

// The bytes that `memory` starts with.
std::string contents(const Memory& memory);
// As many of them as it takes to know the rest, which repeat these. A device can do the repeating.
std::string pattern(const Memory& memory);

// An offset of all zeros is no offset.
inline bool is_offset(const Size& offset) {
  for (const size_t axis : offset) {
    if (axis != 0) return true;
  }
  return false;
}

}  // namespace lwstune
