#include "common/kernel_analysis.hpp"

#include <algorithm>

namespace lwstune {

Facts facts_to_rule_out(Cover cover) {
  Facts facts{Fact::reads_group,       Fact::reads_sub_group,     Fact::cooperates,
              Fact::sees_atomic_order, Fact::has_ordered_effects, Fact::uses_driver_internals};
  // Each piece of a split has a global size and an offset of its own.
  if (cover == Cover::split) facts.insert(Fact::reads_range);
  return facts;
}

Facts facts_against_copy() {
  return {Fact::has_ordered_effects, Fact::uses_driver_internals, Fact::reads_sub_group,
          Fact::has_variables};
}
Facts facts_against_restrict() {
  return {Fact::cooperates, Fact::uses_atomics, Fact::sees_atomic_order};
}
Facts facts_against_virtual_ids() {
  return {Fact::cooperates, Fact::sees_atomic_order};
}

bool KernelAnalysis::rules_out(const Facts& facts) const {
  return std::ranges::includes(absent, facts);
}

const KernelAnalysis::Use* KernelAnalysis::use_of(const Facts& facts) const {
  const auto found =
      std::ranges::find_if(present, [&](const Use& use) { return facts.contains(use.fact); });
  return found != present.end() ? &*found : nullptr;
}

SkipLaunch KernelAnalysis::skip_reason(const Facts& facts) const {
  if (refusal != Reason::none) return SkipLaunch(refusal, refusal_detail);
  const Use* use = use_of(facts);
  return SkipLaunch(Reason::not_shape_free, use != nullptr ? use->construct : "");
}

void KernelAnalysis::add(const KernelAnalysis& more) {
  absent.insert(more.absent.begin(), more.absent.end());
  for (const Use& use : more.present) {
    if (!absent.contains(use.fact) && use_of({use.fact}) == nullptr) present.push_back(use);
  }
  if (!more.parameters.empty()) parameters = more.parameters;
  refusal = more.refusal;
  refusal_detail = more.refusal_detail;
}

}  // namespace lwstune
