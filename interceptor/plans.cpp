#include "interceptor/plans.hpp"

namespace lwstune {

void Plans::grow() {
  Slots& larger = tables_.emplace_back(tables_.empty() ? 8 : 4 * tables_.back().size());
  for_each(
      [&](const Plan& plan) { slot_of(larger, plan.key).store(&plan, std::memory_order_relaxed); });
  slots_.store(&larger, std::memory_order_release);
}

const Plan* Plans::put(const Plan& plan) {
  if (tables_.empty() || 2 * count_ >= tables_.back().size()) grow();
  std::atomic<const Plan*>& slot = slot_of(tables_.back(), plan.key);
  if (const Plan* known = slot.load(std::memory_order_relaxed)) {
    if (plan.is_predicted || known->reading == plan.reading) return known;
    if (!known->is_predicted && known->local == plan.local && known->verdict == plan.verdict) {
      known->reading = plan.reading;
      return known;
    }
    predicted_ -= known->is_predicted ? 1 : 0;
  } else {
    ++count_;
  }
  predicted_ += plan.is_predicted ? 1 : 0;
  slot.store(&plans_.emplace_back(plan), std::memory_order_release);
  return &plans_.back();
}

}  // namespace lwstune
