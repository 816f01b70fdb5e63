#include "interceptor/apply/plans.hpp"

#include <algorithm>

#include "common/state_mutex.hpp"
#include "interceptor/apply/nearest.hpp"
#include "interceptor/apply/queue_gate.hpp"

namespace lwstune {
namespace {

constexpr size_t most_guesses = 4096;

}  // namespace

uint32_t Plans::new_reading() {
  static std::atomic<uint32_t> readings;
  return ++readings;
}

void Plans::grow() {
  const Slots* smaller = slots_.load(std::memory_order_relaxed);
  Slots& larger = tables_.emplace_back(smaller != nullptr ? 4 * smaller->size() : 8);
  for (size_t at = 0; smaller != nullptr && at < smaller->size(); ++at) {
    if (const Plan* plan = (*smaller)[at].load(std::memory_order_relaxed))
      slot_of(larger, plan->key).store(plan, std::memory_order_relaxed);
  }
  slots_.store(&larger, std::memory_order_release);
}

const Plan* Plans::insert(const Decision& decision, uint32_t reading) {
  if (tables_.empty() || 2 * count_ >= tables_.back().size()) grow();
  std::atomic<const Plan*>& slot = slot_of(tables_.back(), decision.key);
  const Plan* known = slot.load(std::memory_order_relaxed);
  if (known != nullptr && (decision.is_predicted || known->reading == reading)) return known;
  if (known == nullptr || *known != decision) {
    if (decision.verdict.is_split()) QueueGate::enable();
    for (const GuardedDecision& guarded : decision.guarded) {
      has_guards_ = true;
      if (guarded.verdict.is_split()) QueueGate::enable();
    }
    Plan& made = plans_.emplace_back(decision);
    if (!decision.is_predicted) stored_.push_back(&made);
    count_ += known == nullptr ? 1 : 0;
    predicted_ -= known != nullptr && known->is_predicted ? 1 : 0;
    decision.is_predicted ? void(++predicted_) : void(++revision_);
    slot.store(known = &made, std::memory_order_release);
  }
  known->reading = reading;
  return known;
}

const Plan* Plans::put(const Decision& decision, uint32_t reading) {
  const std::lock_guard lock(state_mutex());
  if (decision.span_start.is_null()) return insert(decision, reading);
  const auto is_same = [&](const Rule& rule) {
    return rule.plan.key == decision.key && rule.plan.span_start == decision.span_start &&
           (rule.plan.reading == reading || rule.plan == decision);
  };
  auto known = std::ranges::find_if(rule_list_, is_same);
  if (known == rule_list_.end())
    rules_ = &*(known = rule_list_.emplace(rule_list_.begin(), decision, rules_));
  known->plan.reading = reading;
  return &known->plan;
}

const Plan* Plans::put_unmeasured(const Decision& decision, bool keep) {
  if (const std::lock_guard lock(state_mutex()); keep && predicted_ < most_guesses)
    return insert(decision, 0);
  // Raw storage with no destructor, since a host may launch while its thread exits. A predicted
  // plan owns no memory, so nothing leaks.
  alignas(Plan) thread_local std::array<std::byte, sizeof(Plan)> room;
  return new (room.data()) Plan(decision);
}

size_t Plans::stored_count() const {
  const std::lock_guard lock(state_mutex());
  return count_ - predicted_;
}

void Plans::for_each_stored(const std::function<void(const Plan&)>& visit) const {
  const std::lock_guard lock(state_mutex());
  for (const Plan* plan : stored_) {
    if (find(plan->key) == plan) visit(*plan);
  }
}

// Worked out again only after a stored plan has changed.
std::shared_ptr<const Neighbours> Plans::neighbours(uint64_t device) const {
  const uint32_t revision = revision_;
  if (const std::lock_guard lock(state_mutex()); neighbours_[device].first == revision)
    return neighbours_[device].second;
  std::vector<Neighbour> found;
  bool is_safe = true;
  for_each_stored([&](const Plan& other) {
    const Verdict& verdict = other.verdict;
    if (other.key.device != device) return;
    // A predicted size is never replayed, so a doubt about any result of the kernel rules it out.
    is_safe = is_safe && !verdict.forbids_prediction();
    if (verdict.outcome >= Outcome::baseline_best && !verdict.is_outdated())
      found.push_back({other.key.shape, verdict.candidate.local, other.gain});
  });
  const auto made = is_safe ? std::make_shared<const Neighbours>(std::move(found)) : nullptr;
  const std::lock_guard lock(state_mutex());
  neighbours_[device] = {revision, made};
  return made;
}

Decision Plans::predict(const LaunchKey& key, const Size& max_axes, bool allows_split) const {
  Decision guess{.key = key, .is_predicted = true, .is_final = true};
  const std::shared_ptr<const Neighbours> known = neighbours(key.device);
  if (!known || key.shape.global.is_null() || key.shape.global.items() == 0) return guess;
  const std::vector<Neighbour> neighbours = known->nearest_to(key.shape);
  if (neighbours.empty()) return guess;
  const bool may_split =
      allows_split && analysis(key.device).rules_out(facts_to_rule_out(Cover::split));
  if (const auto local = predict_size(key.shape, neighbours, max_axes, may_split)) {
    guess.verdict = {
        .outcome = Outcome::tuned,
        .reason = Reason::none,
        .candidate = {*local, divides(*local, key.shape.global) ? Cover::exact : Cover::split}};
  }
  return guess;
}

void Plans::set_analysis(uint64_t device, KernelAnalysis analysis) {
  const std::lock_guard lock(state_mutex());
  analyses_[device] = std::move(analysis);
}

KernelAnalysis Plans::analysis(uint64_t device) const {
  const std::lock_guard lock(state_mutex());
  const auto found = analyses_.find(device);
  return found != analyses_.end() ? found->second : KernelAnalysis{};
}

}  // namespace lwstune
