#pragma once

#include <deque>

#include "tuner/library/advisor.hpp"

namespace lwstune {

// Launches registered kernels as their plans say.
class Dispatcher {
 public:
  Dispatcher(Cache& cache, Registry& registry, Advisor& advisor)
      : cache_(cache), registry_(registry), advisor_(advisor) {}

  // With a plan it takes no lock and allocates nothing.
  void enqueue(const LaunchCall& call, const Kernel::State& kernel);
  // The first piece of a recent split launch, given the event that its caller got; else null.
  Handle<cl_event> beginning_of(cl_event event);

 private:
  struct Span {
    Handle<cl_event> first;
    Handle<cl_event> last;
  };

  void enqueue_unplanned(LaunchCall call, const Kernel::State& kernel);
  void launch(const LaunchCall& call, const Kernel::State& kernel, const Plan* plan);
  Sent send(const LaunchCall& call, Fit fit, const Plan* plan);
  Sent send_split(const LaunchCall& call, const Size& local);
  Sent send_tiled(LaunchCall call, const Kernel::State& kernel);

  Cache& cache_;
  Registry& registry_;
  Advisor& advisor_;
  std::mutex mutex_;
  std::deque<Span> spans_;
};

}  // namespace lwstune
