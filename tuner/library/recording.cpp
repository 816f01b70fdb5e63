#include "interceptor/apply/queue_gate.hpp"
#include "tuner/library/parts.hpp"
#include "tuner/library/recorders.hpp"

namespace lwstune {

struct Recording::State {
  Tuner& tuner;
  cl_command_queue queue;
  std::vector<std::pair<Kernel, Range>> launches{};
  bool is_decided = false;
  std::unique_ptr<Recorder> recorder{};
  Way way = Way::plain;

  // Leaves it undecided while a launch may yet be tuned.
  void decide() {
    const TunerState& own = tuner.parts().state;
    std::vector<PlainLaunch> plain;
    for (const auto& [kernel, range] : launches) {
      const RegisteredKernel& entry = *kernel.state().entry;
      const Plan* plan =
          entry.plans->find({own.tag, {range.global, range.local, is_offset(range.offset)}});
      if (plan == nullptr || !plan->is_final) return;
      const Candidate candidate = plan->verdict.outcome == Outcome::tuned && !plan->is_refused
                                      ? plan->verdict.candidate
                                      : Candidate{range.local, cover_of(entry.launch.fit)};
      if (plan->guarded.empty() && candidate.cover != Cover::split && !candidate.batch)
        plain.push_back({kernel.get(), lower({range.offset, range.global}, candidate).range(0)});
    }
    is_decided = true;
    if (plain.size() == launches.size())
      recorder = record(own.context.get(), own.device.handle, queue, plain);
  }
};

Recording::Recording(Tuner& tuner, Ref<cl_command_queue> queue) : state_(new State{tuner, queue}) {
  if ((info<cl_command_queue_properties>(api.clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES) &
       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
    fail<UsageError>("a recording needs an in-order queue");
}
Recording::Recording(Recording&& other) noexcept = default;
Recording& Recording::operator=(Recording&& other) noexcept = default;
Recording::~Recording() = default;

Recording::State& Recording::state() const {
  if (!state_) fail<UsageError>("the recording has been moved from");
  return *state_;
}

Recording& Recording::add(const Kernel& kernel, const Range& range) {
  state().launches.emplace_back(Kernel(copy_for_later(kernel.state(), range)), range);
  state().is_decided = false;
  state().recorder.reset();
  return *this;
}

void Recording::replay(const Waits& waits, EventOut event) {
  State& own = state();
  if (own.launches.empty()) fail<UsageError>("the recording has no launches");
  if (!own.is_decided) own.decide();
  if (cl_event made = nullptr; own.recorder) {
    const QueueGate::Command command(own.queue);
    if (own.recorder->replay(static_cast<cl_uint>(waits.events.size()),
                             waits.events.empty() ? nullptr : waits.events.data(),
                             event.is_wanted() ? &made : nullptr)) {
      own.way = own.recorder->way();
      if (event.is_wanted()) event.give(made);
      return;
    }
  }
  own.way = Way::plain;
  for (const auto& [kernel, range] : own.launches)
    own.tuner.launch(own.queue, kernel, range,
                     &kernel == &own.launches.front().first ? waits : Waits(),
                     &kernel == &own.launches.back().first ? event : EventOut());
}

Recording::Way Recording::way() const {
  return state().way;
}

}  // namespace lwstune
