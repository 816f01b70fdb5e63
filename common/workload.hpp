// A launch as plain data, with no OpenCL objects: what a capture or a workload file describes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/device.hpp"
#include "common/element.hpp"
#include "common/program.hpp"
#include "common/result.hpp"
#include "common/size.hpp"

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
  std::string key{};  // If not empty, equal keys mean equal bytes.
  size_t start = 0;   // The contents begin with this byte, and wrap around.
};
// Where the initial contents of a buffer or image come from.
using Fill = std::variant<ConstantFill, RandomFill, FileFill, BytesFill>;

// An image's type, format and size. The first three fields hold CL_* constants.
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
  std::optional<Fill> expected{};  // What it should hold after the launch.
  bool is_scratch = false;         // What it holds afterwards does not matter.
};

struct ScalarArgument {
  std::string bytes;
  std::optional<Element> element{};  // Where a workload file names one.
};
struct MemoryArgument {
  size_t index = 0;  // Into `Launch::memory`; two arguments with one index alias.
  Bytes origin;
  Bytes size;  // Zero for the whole; otherwise the argument is a sub-buffer.
};
struct LocalArgument {
  Bytes size;
  std::string expression;  // A formula for the size, if the kernel has compile-time parameters.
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
  uint32_t compute_units = 0;  // Needed to create a sub-device again.
  ProgramId program;
  Origin origin;
  KernelId kernel{};
  Duration build_time{};  // In the host, which may not have had the help of the driver's cache.
  Properties properties{};
  int32_t batch = 0;  // The host's own batch-size modifier.
  bool is_recorded =
      false;  // In a command buffer or a recording, where only a plain size can apply.
};

// A launch's place in an operation with alternatives. Launches of one operation share memory by its
// name.
struct PartOf {
  std::string operation;
  std::string alternative;
  std::optional<Space::Tolerance> tolerance{};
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
  std::vector<Size> candidates;  // Local work sizes to try; empty for all legal ones.
  std::optional<Space> space;    // If set, `global` is the problem size, not an NDRange.
  Work work;
  SampleUsage usage;  // All zero unless a pass saw the program run.
  Words words{};      // For parameters of `space`.
  std::optional<PartOf> part_of{};

  NDRange range() const { return {offset, global, baseline}; }
  Shape shape() const;
  Config config(const CodeIds& ids) const;
};

constexpr std::array<std::string_view, 3> names(Fit /*tag*/) {
  return {"exact", "round-up", "non-uniform"};
}

// The text for `Config::terms`; empty for an exact fit with no list of candidates.
std::string terms_of(Fit fit, const std::vector<Size>& candidates);
// `Config::terms` for a kernel with parameters: a hash of its whole search space.
std::string terms_of(const Space& space, const Words& words = {});

// Each value of each parameter, as "NAME value".
std::vector<std::string> parameter_macros(const Launch& launch);

// Of the arguments that a workload file gives a launch. Of a data file only the start counts.
std::string digest_of_arguments(const Launch& launch);

// The initial contents of a buffer or image.
std::string contents(const Memory& memory);
// A prefix of `contents` that gives the rest when repeated, which can be done on the device.
std::string pattern(const Memory& memory);
// Hands over `pattern` part by part, which spares large memory a copy on the host.
using TakePart = std::function<void(std::string_view)>;
void read_pattern(const Memory& memory, const TakePart& take);

// The same for memory that starts with the same bytes; empty if that is not known.
std::string content_key(const Memory& memory);

// An offset of all zeros is no offset.
inline bool is_offset(const Size& offset) {
  for (const size_t axis : offset) {
    if (axis != 0) return true;
  }
  return false;
}

}  // namespace lwstune
