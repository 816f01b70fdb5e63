#include "core/plans.hpp"

#include "core/nearest.hpp"

namespace lwstune {

Plan Plans::predict(const LaunchKey& key, const Size& max_axes, bool allows_split) const {
  Plan plan{.key = key, .is_predicted = true};
  std::vector<Neighbour> neighbours;
  bool is_proven = !key.shape.global.is_null() && key.shape.global.items() != 0;
  for_each([&](const Plan& other) {
    if (other.is_predicted || other.key.device != key.device) return;
    // With no replay to catch it, any doubt about the kernel is too much.
    is_proven = is_proven && !other.verdict.casts_doubt();
    if (other.verdict.outcome >= Outcome::baseline_best)
      neighbours.push_back({other.key.shape, other.local, other.gain});
  });
  if (!is_proven) return plan;
  const auto clearance = clearances.find(key.device);
  const bool may_split =
      allows_split && clearance != clearances.end() && clearance->second.can_split == true;
  if (const auto local = predict_size(key.shape, neighbours, max_axes, may_split)) {
    plan.local = *local;
    plan.verdict = {.outcome = Outcome::tuned,
                    .reason = Reason::none,
                    .split = !divides(*local, key.shape.global)};
  }
  return plan;
}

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
