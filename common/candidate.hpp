#pragma once

#include <map>
#include <memory>
#include <optional>

#include "common/names.hpp"
#include "common/size.hpp"
#include "common/specialization.hpp"
#include "common/units.hpp"

namespace lwstune {

// How a launch covers a global work size that its local work size may not divide.
enum class Cover : uint8_t {
  exact,        // One NDRange, which the local size divides.
  round_up,     // One NDRange, with the global size raised to a multiple of the local size.
  non_uniform,  // One NDRange, whose last work-groups the driver makes smaller.
  split,        // Several NDRanges: whole work-groups, and smaller ones along the far edges.
};
constexpr std::array<std::string_view, 4> names(Cover /*tag*/) {
  return {"exact", "round-up", "non-uniform", "split"};
}

constexpr Cover cover_of(Fit fit) {
  if (fit == Fit::exact) return Cover::exact;
  return fit == Fit::round_up ? Cover::round_up : Cover::non_uniform;
}

// A value for each compile-time parameter of a kernel, and the global work size and local memory
// sizes that are computed from those values.
struct Variant {
  Values parameters;
  Size global;
  std::map<uint32_t, Bytes> local_memory;      // By argument index.
  std::map<std::string, std::string> words{};  // Of those parameters whose values are words.

  std::string text_of(const std::string& name) const {
    return words.contains(name) ? words.at(name) : std::to_string(parameters.at(name));
  }
};

// One way to run a launch. The baseline, which is the launch as its caller made it, is one too.
struct Candidate {
  Size local;  // NULL leaves it to the driver.
  Cover cover = Cover::exact;
  // Null for a kernel without parameters. Shared, so that a candidate is cheap to copy.
  std::shared_ptr<const Variant> variant;
  std::shared_ptr<const Specialization> specialization;  // Null for the original kernel.
  // Arm's work-group batch-size modifier. Without one, the caller's own setting stays.
  std::optional<int32_t> batch{};

  const Values& parameters() const;
  // Candidates with equal keys run the same program.
  using ProgramKey = std::pair<Values, Specialization>;
  ProgramKey program_key() const;
  // Whether the local work size and cover suit this global work size. Ignores device limits.
  bool can_cover(const Size& global) const;

  bool operator==(const Candidate& other) const;
  bool operator<(const Candidate& other) const;
};

std::vector<Candidate> candidates_of(const std::vector<Size>& sizes, Cover cover);

}  // namespace lwstune
