// The in-memory table in which each launch looks up how it should be enqueued.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>

#include "common/result.hpp"
#include "interceptor/apply/nearest.hpp"

namespace lwstune {

// A hash of a device id, so that a launch need not compare strings.
inline uint64_t device_tag(std::string_view id) {
  return std::hash<std::string_view>{}(id);
}

// Identifies one configuration among those of a kernel.
struct LaunchKey {
  uint64_t device = 0;
  Shape shape;

  bool operator==(const LaunchKey&) const = default;
  struct Hash {
    size_t operator()(const LaunchKey& key) const noexcept {
      const Size& global = key.shape.global;
      const Size& local = key.shape.baseline;
      const uint64_t mixed = global[0] + global[1] * 0x9e3779b1 + global[2] * 0x85ebca77 +
                             ((local[0] + local[1] * 1031 + local[2] * 1063) << 20);
      return mixed * uint64_t{0x9e3779b97f4a7c15} >> 32;
    }
  };
};

class CopyProgram;

// A result that applies in place of a configuration's own while its guards hold.
struct GuardedDecision {
  Guards guards;
  Verdict verdict;
  std::shared_ptr<CopyProgram> copy;  // Null for the original kernel.

  bool operator==(const GuardedDecision&) const = default;
};

// What the stores say of one configuration, or what is predicted for it.
struct Decision {
  LaunchKey key;
  Verdict verdict;
  float gain = 1;
  bool is_predicted = false;
  bool is_final = false;  // This process has no reason to capture or tune the launch.

  Size span_start;                       // For a rule, whose key has the end of its span.
  std::vector<GuardedDecision> guarded;  // Copies first.

  bool operator==(const Decision&) const = default;
};

// A decision as published to launching threads. Only its mutable members ever change.
struct Plan : Decision {
  explicit Plan(Decision decision = {}) : Decision(std::move(decision)) {}

  mutable std::atomic<bool> is_refused = false;
  mutable std::atomic<uint64_t> sweep_launches_seen = 0;
  mutable uint32_t reading = 0;  // The latest read of the stores that gave this decision.
};

// The plans of one kernel, in a thread-safe hash table. `find` takes no lock and writes nothing,
// even during inserts: replaced plans and outgrown tables are freed only with this object.
class Plans {
 public:
  const Plan* find(const LaunchKey& key) const {
    const Slots* slots = slots_.load(std::memory_order_acquire);
    return slots != nullptr ? slot_of(*slots, key).load(std::memory_order_acquire) : nullptr;
  }

  // The rule whose span holds the launch, if its size suits that. Takes no lock either.
  const Plan* find_rule(const LaunchKey& key) const {
    for (const Rule* rule = rules_.load(std::memory_order_acquire); rule != nullptr;
         rule = rule->next) {
      const Plan& plan = rule->plan;
      if (plan.key.device == key.device && is_in_span(key.shape, plan.span_start, plan.key.shape) &&
          (plan.verdict.outcome != Outcome::tuned ||
           divides(plan.verdict.candidate.local, key.shape.global)))
        return &plan;
    }
    return nullptr;
  }
  // Whether any plan depends on the kernel's arguments.
  bool has_guards() const { return has_guards_; }

  // Returns a fresh id for one read of the layered stores, which starts at the top store.
  static uint32_t new_reading();
  // Within one reading the first decision for a key wins, so an upper store overrides a lower one.
  // A later reading replaces it.
  const Plan* put(const Decision& decision, uint32_t reading = new_reading());
  // Caches a predicted decision, up to a limit that bounds memory. Past the limit, or without
  // `keep`, the returned plan is valid only until this thread's next `put_unmeasured`.
  const Plan* put_unmeasured(const Decision& decision, bool keep = true);
  // Predicts from the nearest stored plans. The outcome is `tuned` only if they give a safe size.
  Decision predict(const LaunchKey& key, const Size& max_axes, bool allows_split) const;

  size_t stored_count() const;
  // Visits the plans that are not predicted. `visit` runs under `state_mutex`.
  void for_each_stored(const std::function<void(const Plan&)>& visit) const;
  // Grows whenever a stored plan is added or replaced.
  uint32_t revision() const { return revision_; }

  void set_analysis(uint64_t device, KernelAnalysis analysis);
  // Returns an empty analysis if none was set for the device.
  KernelAnalysis analysis(uint64_t device) const;

 private:
  using Slots = std::vector<std::atomic<const Plan*>>;
  struct Rule {
    Rule(const Decision& decision, const Rule* older) : plan(decision), next(older) {}
    Plan plan;
    const Rule* next;
  };

  static std::atomic<const Plan*>& slot_of(const Slots& slots, const LaunchKey& key) {
    for (size_t at = LaunchKey::Hash()(key);; ++at) {
      const auto& slot = slots[at & (slots.size() - 1)];
      const Plan* plan = slot.load(std::memory_order_acquire);
      if (plan == nullptr || plan->key == key) return const_cast<std::atomic<const Plan*>&>(slot);
    }
  }
  const Plan* insert(const Decision& decision, uint32_t reading);
  void grow();
  // Null where nothing may be predicted.
  std::shared_ptr<const Neighbours> neighbours(uint64_t device) const;

  std::atomic<const Slots*> slots_;
  std::atomic<uint32_t> revision_;
  std::atomic<const Rule*> rules_;
  std::atomic<bool> has_guards_;
  // The rest is under `state_mutex`.
  std::deque<Slots> tables_;
  std::deque<Plan> plans_;
  std::list<Rule> rule_list_;
  std::vector<const Plan*> stored_;  // Those of `plans_` that are not predicted.
  // By device, with the revision that they were made from.
  mutable std::map<uint64_t, std::pair<uint32_t, std::shared_ptr<const Neighbours>>> neighbours_;
  size_t count_ = 0;
  size_t predicted_ = 0;
  std::map<uint64_t, KernelAnalysis> analyses_;
};

}  // namespace lwstune
