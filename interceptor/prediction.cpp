#include "interceptor/prediction.hpp"

#include "core/nearest.hpp"

namespace lwstune {
namespace {

// Past this many a kernel's predictions are worked out at each launch, so that memory stays flat.
constexpr size_t most_remembered = 4096;

}  // namespace

const Plan* predict_plan(Plans& plans, const KnownDevice& device, const Shape& shape) {
  if (shape.global.is_null() || shape.global.items() == 0) return nullptr;
  std::vector<Neighbour> neighbours;
  bool is_proven = true;
  std::unique_lock lock(books());
  plans.for_each([&](const Plan& plan) {
    if (plan.is_predicted || plan.key.device != device.tag) return;
    // With no replay to catch it, any doubt about the kernel is too much.
    is_proven = is_proven && !plan.verdict.casts_doubt();
    if (plan.verdict.outcome >= Outcome::baseline_best)
      neighbours.push_back({plan.key.shape, plan.local, plan.gain});
  });
  const auto clearance = plans.clearances.find(device.tag);
  const bool may_split = clearance != plans.clearances.end() &&
                         clearance->second.can_split == true && !session().settings.no_split;
  lock.unlock();

  thread_local Plan plan;
  plan = {.key = {device.tag, shape}, .is_predicted = true};
  if (const auto local = predict_size(shape, neighbours, device.facts.limits.max_axes, may_split);
      local && is_proven) {
    plan.local = *local;
    plan.verdict = {
        .outcome = Outcome::tuned, .reason = Reason::none, .split = !divides(*local, shape.global)};
  }
  lock.lock();
  // A refusal is not remembered while new neighbours may still arrive.
  const bool may_change = session().mode == Mode::capture && plan.verdict.outcome != Outcome::tuned;
  return plans.predicted() < most_remembered && !may_change ? plans.put(plan) : &plan;
}

}  // namespace lwstune
