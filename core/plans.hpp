#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>

#include "core/clearance.hpp"
#include "core/result.hpp"

namespace lwstune {

// Tells a kernel's configurations apart.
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

// What the store says of one configuration, or what is predicted for it.
struct Plan {
  LaunchKey key;
  Size local;
  Verdict verdict;
  bool is_predicted = false;
  float gain = 1;
  mutable bool refused = false;  // Only through std::atomic_ref.
  mutable uint32_t reading = 0;  // The last reading of the stores that gave it. Under the lock.
};

// The plans of one kernel. Finding one takes no lock and writes nothing, even while others are
// added: plans and outgrown tables stay where they are for as long as this lives.
class Plans {
 public:
  const Plan* find(const LaunchKey& key) const {
    const Slots* slots = slots_.load(std::memory_order_acquire);
    return slots != nullptr ? slot_of(*slots, key).load(std::memory_order_acquire) : nullptr;
  }

  // The rest is under a lock that the owner has.

  // Within one reading of the stores the first plan for a key stays; a later reading replaces it.
  const Plan* put(const Plan& plan);
  // Keeps an unmeasured plan while there are not too many, so that memory stays flat. Null if not.
  const Plan* put_guess(const Plan& plan) {
    return predicted_ < most_guesses ? put(plan) : nullptr;
  }
  // From the nearest stored plans. It is not `tuned` where they give no safe answer.
  Plan predict(const LaunchKey& key, const Size& max_axes, bool allows_split) const;
  size_t stored() const { return count_ - predicted_; }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const Plan& plan : plans_) {
      if (find(plan.key) == &plan) visit(plan);
    }
  }

  std::map<uint64_t, Clearance> clearances;  // By device; read only where they are of use.

 private:
  static constexpr size_t most_guesses = 4096;
  using Slots = std::vector<std::atomic<const Plan*>>;

  static std::atomic<const Plan*>& slot_of(const Slots& slots, const LaunchKey& key) {
    for (size_t at = LaunchKey::Hash()(key);; ++at) {
      const auto& slot = slots[at & (slots.size() - 1)];
      const Plan* plan = slot.load(std::memory_order_acquire);
      if (plan == nullptr || plan->key == key) return const_cast<std::atomic<const Plan*>&>(slot);
    }
  }
  void grow();

  std::atomic<const Slots*> slots_;
  std::deque<Slots> tables_;
  std::deque<Plan> plans_;
  size_t count_ = 0;
  size_t predicted_ = 0;
};

// The plans of one program's kernels.
struct PlanBook {
  ProgramId program;
  std::vector<DeviceId> devices;
  std::map<std::string, Plans, std::less<>> kernels;  // Under the lock. Entries never move or go.

  Plans& of(std::string_view kernel) {
    const auto found = kernels.find(kernel);
    return found != kernels.end() ? found->second : kernels[std::string(kernel)];
  }
};

}  // namespace lwstune
