#pragma once

#include <deque>

#include "tuner/library/plan_resolver.hpp"

namespace lwstune {

// Launches registered kernels as their plans say.
class Dispatcher {
 public:
  Dispatcher(TunerState& state, Registry& registry, PlanResolver& resolver)
      : state_(state), registry_(registry), resolver_(resolver) {}
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  ~Dispatcher();

  // With a final plan it takes no lock and allocates nothing.
  void enqueue(const LaunchCall& call, const Kernel::State& kernel);

  // Maps a recent split launch's event to its first piece's event; null for any other event.
  Handle<cl_event> first_piece_of(cl_event event);

 private:
  void enqueue_unsettled(LaunchCall call, const Kernel::State& kernel);
  void launch(const LaunchCall& call, const Kernel::State& kernel, const Plan* plan);
  Sent send_variant(LaunchCall call, const Kernel::State& kernel);
  void hold_split_event(cl_event event);

  TunerState& state_;
  Registry& registry_;
  PlanResolver& resolver_;
  // The library cannot see its caller release an event. So it retains the most recent events that
  // are keys of `first_pieces`, which keeps the driver from reusing their addresses.
  std::mutex mutex_;
  std::deque<Handle<cl_event>> split_events_;
};

}  // namespace lwstune
