#include "interceptor/hooks/recorded_launches.hpp"

#include <bit>

#include "interceptor/hooks/launch.hpp"
#include "interceptor/hooks/live_arguments.hpp"
#include "interceptor/hooks/pending.hpp"

namespace lwstune {
namespace {

// No guard runs at replay, and a split would add commands.
bool has_plain_winner(const Plan* plan) {
  return plan != nullptr && plan->verdict.outcome == Outcome::tuned && !plan->is_refused &&
         !plan->verdict.is_split() && !plan->verdict.candidate.variant;
}

LaunchCall call_of(const RecordedLaunches::Launch& launch, cl_command_queue queue,
                   cl_uint wait_count, const cl_event* waits) {
  const NDRange& range = launch.range;
  return {queue,
          launch.kernel.get(),
          range.global.dims(),
          range.offset.data(),
          range.global.data(),
          range.local.data(),
          wait_count,
          waits,
          nullptr};
}

}  // namespace

cl_int RecordedLaunches::add(LaunchCall call, bool may_resize,
                             const std::function<cl_int(const size_t*)>& record) {
  if (call.queue == nullptr) call.queue = queue_;
  const KernelRecord* kernel = kernels.find(call.kernel);
  const QueueRecord* queue = queues.find(call.queue);
  Launch launch{call.range(), {call.dims, call.local}};
  has_lost_count_ = has_lost_count_ || !attempt([&] {
                      launches_.reserve(std::bit_ceil(launches_.size() + 1));
                      if (kernel == nullptr || queue == nullptr) return;
                      if (session().mode != Mode::tune)
                        launch.plan = find_plan(call, *kernel, *queue);
                      if (!session().times() && stats_journal() == nullptr) return;
                      launch.record = KernelRecord(*kernel);
                      check(api.clRetainKernel(call.kernel), "retain a kernel");
                      launch.kernel = Handle(call.kernel);
                      std::set<const void*> own;
                      for (const ArgumentRecord& argument : kernel->arguments.all) {
                        if (argument.object != 0 && host_objects.is_live(argument) &&
                            !objects.find(argument.handle())->is_sampler)
                          own.insert(argument.handle());
                      }
                      for (const void* memory : own)
                        launch.follows_its_input =
                            !memory_.insert(memory).second || launch.follows_its_input;
                    });
  const bool is_resized = may_resize && !has_lost_count_ && has_plain_winner(launch.plan) &&
                          record(launch.plan->verdict.candidate.local.data()) == CL_SUCCESS;
  if (is_resized) launch.local = launch.plan->verdict.candidate.local;
  if (const cl_int error = is_resized ? CL_SUCCESS : record(call.local); error != CL_SUCCESS)
    return error;
  // A predicted plan may not last, and a winner that was not applied is no hit.
  if (launch.plan != nullptr && (launch.plan->is_predicted ||
                                 (!is_resized && launch.plan->verdict.outcome == Outcome::tuned))) {
    static const auto* const left_alone =
        new (std::nothrow) Plan({.verdict = {Outcome::skipped, Reason::recorded}});
    static const auto* const predicted =
        new (std::nothrow) Plan({.verdict = {Outcome::tuned}, .is_predicted = true});
    launch.plan = is_resized                                       ? predicted
                  : launch.plan->verdict.outcome == Outcome::tuned ? left_alone
                                                                   : nullptr;
  }
  if (!has_lost_count_) launches_.push_back(std::move(launch));
  return CL_SUCCESS;
}

cl_int RecordedLaunches::replay(cl_command_queue queue, cl_uint wait_count, const cl_event* waits,
                                const std::function<cl_int(cl_uint, const cl_event*)>& enqueue) {
  const QueueRecord* known = queues.find(queue);
  const bool has_run = std::atomic_ref(has_run_).exchange(true);
  std::vector<Capturer::Started> captures;
  std::vector<cl_event> all_waits;
  if (known != nullptr && session().times() && journal() != nullptr) {
    collect_oldest();
    attempt([&] {
      captures.reserve(launches_.size());
      for (const Launch& launch : launches_) {
        if (!launch.kernel || (session().mode == Mode::capture && needs_no_capture(launch.plan)))
          continue;
        const LaunchCall call = call_of(launch, queue, wait_count, waits);
        // Memory that an earlier launch fills holds the like of its input only from the second
        // replay on.
        LaunchObservation seen =
            observe_launch(call, launch.record, *known,
                           launch.follows_its_input && !has_run ? Route::recording_without_input
                                                                : Route::recording);
        journal()->count(Counter::launched);
        journal()->count(Counter::recording);
        if (seen.tally.watched != nullptr) count_launch(seen);
        if (!seen.capture) continue;
        const LaunchCall gated =
            captures.emplace_back(std::move(seen.capture))->snapshot.after_copies(call);
        all_waits.insert(all_waits.end(), gated.waits, gated.waits + gated.wait_count);
      }
    });
  }
  const cl_int error = all_waits.empty()
                           ? enqueue(wait_count, waits)
                           : enqueue(static_cast<cl_uint>(all_waits.size()), all_waits.data());
  for (Capturer::Started& capture : captures)
    capturer().track(queue, std::move(capture), error == CL_SUCCESS);
  for (size_t at = 0; error == CL_SUCCESS && stats_journal() != nullptr && at < launches_.size();
       ++at) {
    const Launch& launch = launches_[at];
    count_for_stats(call_of(launch, queue, 0, nullptr), launch.kernel ? &launch.record : nullptr,
                    launch.plan, {});
  }
  return error;
}

}  // namespace lwstune
