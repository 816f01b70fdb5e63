#pragma once

#include "tuner/library/registry.hpp"
#include "tuner/library/sweeper.hpp"

namespace lwstune {

// Decides on a configuration that has no plan: from the store, a prediction, a search or the
// service.
class Advisor {
 public:
  Advisor(Cache& cache, Registry& registry, Sweeper& sweeper)
      : cache_(cache), registry_(registry), sweeper_(sweeper) {}

  // Nothing while the launch is to stay as it is. If its memory is being copied, it must wait for
  // `gate`, which in turn waits for the call's own list.
  std::optional<Plan> advise(const LaunchCall& call, const Kernel::State& kernel,
                             Handle<cl_event>& gate);
  // The same without copies or measurements.
  std::optional<Plan> recall(Entry& entry, const Shape& shape);
  // Goes on with those whose copies have arrived.
  void catch_up(Entry& entry);

 private:
  std::optional<Result> stored(const Entry& entry, const Shape& shape);
  Plan settle_unmeasured(Entry& entry, const Shape& shape);
  void start_copies(const LaunchCall& call, const Kernel::State& kernel, Sighting& sighting,
                    Handle<cl_event>& gate);
  void await_copies(const LaunchCall& call, const Snapshot& snapshot);
  std::optional<Plan> use_copies(Entry& entry, const Shape& shape, Sighting& sighting);
  fs::path capture_folder(const Config& config) const;
  std::optional<Plan> await_service(Entry& entry, const Shape& shape, Sighting& sighting);
  std::optional<Plan> after_failure(Entry& entry, const Shape& shape, Sighting& sighting,
                                    const Error& error);
  void hand_to_service(const Config& config, Launch launch);

  Cache& cache_;
  Registry& registry_;
  Sweeper& sweeper_;
  std::atomic<uint64_t> copied_bytes_{};     // Of all snapshots.
  std::atomic<cl_command_queue> stalled_{};  // The last queue whose copies did not come in time.
};

}  // namespace lwstune
