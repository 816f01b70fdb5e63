#pragma once

#include <set>
#include <vector>

#include "common/candidate.hpp"
#include "common/skip_launch.hpp"

namespace lwstune {

// The version of the safety checks. Raise it when the analysis or the replay starts to catch a case
// that it missed, so that older results are checked again. Stores of format 1 have version 0.
constexpr uint32_t checks_version = 2;

// Something that a kernel may do, and that limits how it can be launched.
enum class Fact : uint8_t {
  reads_group,            // A local or group id or size.
  cooperates,             // Local memory, barriers, fences, or work-group functions.
  uses_atomics,           // An atomic integer addition, or volatile memory.
  has_ordered_effects,    // printf, pipes or enqueued kernels: work-group order can show.
  uses_driver_internals,  // Assembly, or a compiler's or a vendor's built-in.
  reads_range,            // The global work size or offset.
  reads_sub_group,        // A sub-group id, size or function.
  sees_atomic_order,  // Does more with atomics than add to global integers and ignore the result.
  has_variables,      // Its program has a mutable program-scope or static variable.
};
constexpr std::array<std::string_view, 9> names(Fact /*tag*/) {
  return {"reads-group",           "cooperates",  "uses-atomics",    "has-ordered-effects",
          "uses-driver-internals", "reads-range", "reads-sub-group", "sees-atomic-order",
          "has-variables"};
}
using Facts = std::set<Fact>;

// The facts that must be ruled out before a kernel may get another local work size with this cover.
Facts facts_to_rule_out(Cover cover);
// Likewise before a kernel may be copied at all, and before a copy may have each rewrite.
Facts facts_against_copy();
Facts facts_against_restrict();
Facts facts_against_virtual_ids();

enum class ParameterKind : uint8_t { value, buffer, image, sampler, local, unknown };
constexpr std::array<std::string_view, 6> names(ParameterKind /*tag*/) {
  return {"a value", "a buffer", "an image", "a sampler", "local memory", "unknown"};
}

struct Parameter {
  ParameterKind kind = ParameterKind::unknown;
  std::string type;  // As the driver spells it, such as "float4*". A typedef keeps its own name.
  std::string name{};
  std::string qualifier{};  // Its address space, or an image's access.
};

// What the device's compiler has shown of one kernel. A fact in neither list is unknown.
struct KernelAnalysis {
  struct Use {
    Fact fact{};
    std::string construct;  // Such as "barrier".
  };

  uint32_t version = checks_version;
  Facts absent;
  std::vector<Use> present;           // What kept the compiler from ruling a fact out.
  std::vector<Parameter> parameters;  // Empty until something has needed them.
  // Why the analysis could not run at all. The cause may go away, so it is not stored.
  Reason refusal = Reason::none;
  std::string refusal_detail;

  bool rules_out(const Facts& facts) const;
  // The first use of any of the facts; null if there is none.
  const Use* use_of(const Facts& facts) const;
  bool decides(const Facts& facts) const { return rules_out(facts) || use_of(facts) != nullptr; }
  // The reason to skip a launch when `facts` could not be ruled out.
  SkipLaunch skip_reason(const Facts& facts) const;
  // Merges in another analysis of the same kernel.
  void add(const KernelAnalysis& more);
};

}  // namespace lwstune
