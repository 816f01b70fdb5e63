#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/reason.hpp"

namespace lwstune {

enum class ParameterKind : uint8_t { value, buffer, image, sampler, local, unknown };
constexpr std::array<std::string_view, 6> names(ParameterKind /*tag*/) {
  return {"a value", "a buffer", "an image", "a sampler", "local memory", "unknown"};
}

// What the device's compiler has shown of one kernel.
struct Clearance {
  Reason reason = Reason::none;  // `none` if the kernel is shape-free.
  std::string construct;         // What was found, if the compiler said.
  std::vector<ParameterKind> parameters;
  // Whether it is also blind to its range's size and offset; nothing until that was asked.
  std::optional<bool> can_split;

  bool operator==(const Clearance&) const = default;
  // A refusal that names nothing may be a passing failure of the compiler.
  bool is_lasting() const {
    return reason == Reason::none || (reason == Reason::not_shape_free && !construct.empty());
  }
};

}  // namespace lwstune
