#pragma once

#include "interceptor/capture/capturer.hpp"
#include "tuner/library/registry.hpp"
#include "tuner/library/search_runner.hpp"

namespace lwstune {

// Finds the final plan for a configuration: from the store, a prediction, a search or the service.
class PlanResolver {
 public:
  PlanResolver(TunerState& state, Registry& registry, SearchRunner& searches)
      : state_(state), registry_(registry), searches_(searches) {}

  // Looks up, captures or tunes the configuration, and returns its plan, or null if it has none
  // yet. If `gate` is set, the launch must wait for it in place of its own wait list.
  const Plan* resolve(const LaunchCall& call, const Kernel::State& kernel, Handle<cl_event>& gate);

  // Like `resolve`, but never captures or measures. Null if a search could still do better.
  const Plan* recall(RegisteredKernel& entry, const Shape& shape);

  // `launch` with copies of these arguments' memory; nothing if they do not arrive in time. Throws
  // SkipLaunch if they cannot be made.
  std::optional<Launch> copy_now(const LaunchCall& call, Launch launch,
                                 const std::vector<LiveArgument>& arguments);

  // Tunes, or hands to the service, every launch whose copies have arrived.
  void catch_up() { capturer_.collect(true); }

 private:
  std::optional<Result> stored(const RegisteredKernel& entry, const Shape& shape);
  const Plan* predict(RegisteredKernel& entry, const Shape& shape);
  const Plan* settle_unmeasured(RegisteredKernel& entry, const Shape& shape);
  const Plan* give_up(RegisteredKernel& entry, const Shape& shape, const Error& error);
  void capture(const LaunchCall& call, const Kernel::State& kernel, Handle<cl_event>& gate);
  void await_copies(const LaunchCall& call, const Snapshot& snapshot);
  void use_copies(RegisteredKernel& entry, const Shape& shape, const Launch* copied);
  void tune(RegisteredKernel& entry, const Launch& launch);
  fs::path capture_folder(const Config& config) const;
  void hand_to_service(RegisteredKernel& entry, Launch launch);
  const Plan* ask_service(RegisteredKernel& entry, const Shape& shape);

  TunerState& state_;
  Registry& registry_;
  SearchRunner& searches_;
  Capturer capturer_{state_.settings, state_.options.use_service};
  std::atomic<cl_command_queue> stalled_{};  // The last queue whose copies did not come in time.
};

}  // namespace lwstune
