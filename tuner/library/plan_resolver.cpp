#include "tuner/library/plan_resolver.hpp"

#include <algorithm>
#include <thread>

#include "common/opencl/events.hpp"
#include "common/opencl/origin.hpp"
#include "common/skip_launch.hpp"
#include "store/spool/spool.hpp"

namespace lwstune {
namespace {

// The wait for copies is bounded: the queue may need a user event that is set only after we return.
constexpr Duration longest_copy_wait = std::chrono::seconds(2);
constexpr Duration service_interval = std::chrono::seconds(1);
constexpr Duration retry_interval = std::chrono::seconds(10);
constexpr size_t most_unsettled = 256;

// Lets one thread work on a configuration; it must then `postpone` or `forget` it. Other threads
// get nothing, and launch without waiting for the result.
std::optional<Unsettled> claim(RegisteredKernel& entry, const Shape& shape) {
  const std::lock_guard lock(entry.mutex);
  if (entry.unsettled.size() >= most_unsettled && !entry.unsettled.contains(shape)) {
    // Make room by dropping postponed entries; they are looked up again if launched again.
    const auto only_waits = [](const auto& other) { return other.second.schedule.is_postponed(); };
    if (std::erase_if(entry.unsettled, only_waits) == 0) return std::nullopt;
  }
  Unsettled& found = entry.unsettled[shape];
  return found.schedule.claim() ? std::optional(found) : std::nullopt;
}

void postpone(RegisteredKernel& entry, const Shape& shape, Duration delay,
              bool is_handed_over = false) {
  const std::lock_guard lock(entry.mutex);
  Unsettled& found = entry.unsettled[shape];
  found.schedule.postpone(delay);
  found.is_handed_over = is_handed_over;
}

bool retry_later(RegisteredKernel& entry, const Shape& shape) {
  const std::lock_guard lock(entry.mutex);
  return entry.unsettled[shape].schedule.retry_later();
}

void forget(RegisteredKernel& entry, const Shape& shape) {
  const std::lock_guard lock(entry.mutex);
  entry.unsettled.erase(shape);
}

bool waits_for_user(const LaunchCall& call) {
  return std::any_of(call.waits, call.waits + call.wait_count, [](cl_event event) {
    return status_of(event) > CL_COMPLETE &&
           info<cl_command_type>(api.clGetEventInfo, event, CL_EVENT_COMMAND_TYPE) ==
               CL_COMMAND_USER;
  });
}

}  // namespace

std::optional<Result> PlanResolver::stored(const RegisteredKernel& entry, const Shape& shape) {
  std::optional<Result> found;
  state_.attempt([&](const LayeredStore& stores) {
    found = stores.result_for(state_.device.facts.id, entry.config(shape));
  });
  return found;
}

const Plan* PlanResolver::predict(RegisteredKernel& entry, const Shape& shape) {
  Decision guess{.key = {state_.tag, shape}, .is_predicted = true, .is_final = true};
  if (entry.launch.space)
    return registry_.parameters(entry, shape.global) ? entry.plans->put_unmeasured(guess) : nullptr;
  guess = entry.plans->predict(guess.key, state_.device.facts.limits.max_axes,
                               state_.options.split && entry.launch.fit == Fit::exact);
  const std::vector<Size>& only = entry.terms.candidates;
  const bool is_allowed =
      only.empty() || std::ranges::count(only, guess.verdict.candidate.local) > 0;
  return guess.verdict.outcome == Outcome::tuned && is_allowed ? entry.plans->put_unmeasured(guess)
                                                               : nullptr;
}

const Plan* PlanResolver::recall(RegisteredKernel& entry, const Shape& shape) {
  const Plan* plan = entry.plans->find({state_.tag, shape});
  if (plan != nullptr && plan->is_final) return plan;
  // Another process may have tuned it since the kernel was added.
  const std::optional<Result> result = stored(entry, shape);
  if (result && state_.settings_for(entry.terms).accepts(*result))
    return registry_.learn(entry, *result);
  if (plan != nullptr) return registry_.is_good_enough(entry, *plan) ? plan : nullptr;
  return state_.settings.nearest ? predict(entry, shape) : nullptr;
}

// Makes a final plan without measuring. Uses a result from a lower level or an earlier version if
// there is one, and otherwise the baseline.
const Plan* PlanResolver::settle_unmeasured(RegisteredKernel& entry, const Shape& shape) {
  forget(entry, shape);
  const LaunchKey key{state_.tag, shape};
  const std::optional<Result> result = stored(entry, shape);
  if (result && result->outcome != Outcome::pending) return registry_.learn(entry, *result);
  const Plan* known = entry.plans->find(key);
  if (known == nullptr)
    return entry.plans->put_unmeasured({.key = key, .is_predicted = true, .is_final = true});
  Decision decision = *known;
  decision.is_final = true;
  return entry.plans->put(decision);
}

const Plan* PlanResolver::give_up(RegisteredKernel& entry, const Shape& shape, const Error& error) {
  const auto* skip = dynamic_cast<const SkipLaunch*>(&error);
  state_.log(
      Severity::warning,
      fmt::format("{} {}: {}: {}", entry.launch.kernel, shape.global.text(),
                  name_of(skip != nullptr ? skip->reason : Reason::not_captured), error.what()));
  return settle_unmeasured(entry, shape);
}

void PlanResolver::capture(const LaunchCall& call, const Kernel::State& kernel,
                           Handle<cl_event>& gate) {
  const Shape shape = call.shape();
  Launch launch = kernel.entry->launch;
  launch.arguments.clear();
  Capturer::Started started = capturer_.describe(call, std::move(launch), kernel.arguments);
  const Snapshot& snapshot = started->snapshot;
  try {
    capturer_.start(*started, [this, entry = kernel.entry, shape](const Launch* copied) {
      use_copies(*entry, shape, copied);
    });
  } catch (const SkipLaunch&) {
    if (snapshot.size() > state_.settings.capture_limit) throw;
    // The capture will fit once others have been freed, so try again later.
    return postpone(*kernel.entry, shape, retry_interval);
  }
  const LaunchCall after = snapshot.after_copies(call);
  if (after.waits != call.waits)
    check(api.clEnqueueMarkerWithWaitList(call.queue, after.wait_count, after.waits, gate.out()),
          "order the copies");
  api.clFlush(call.queue);
  if (!state_.options.use_service) await_copies(call, snapshot);
  capturer_.track(call.queue, std::move(started), true);
}

std::optional<Launch> PlanResolver::copy_now(const LaunchCall& call, Launch launch,
                                             const std::vector<LiveArgument>& arguments) {
  launch.arguments.clear();
  Capturer::Started started = capturer_.describe(call, std::move(launch), arguments);
  const Snapshot& snapshot = started->snapshot;
  capturer_.start(*started, [](const Launch* /*copied*/) {});
  api.clFlush(call.queue);
  await_copies(call, snapshot);
  if (snapshot.is_complete()) return snapshot.launch();
  capturer_.track(call.queue, std::move(started), false);
  return std::nullopt;
}

void PlanResolver::await_copies(const LaunchCall& call, const Snapshot& snapshot) {
  const bool is_hopeless = stalled_ == call.queue || waits_for_user(call);
  const Clock::time_point deadline =
      Clock::now() + (is_hopeless ? std::chrono::milliseconds(20) : longest_copy_wait);
  while (!snapshot.is_over() && Clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  stalled_ = snapshot.is_over() ? nullptr : call.queue;
}

fs::path PlanResolver::capture_folder(const Config& config) const {
  return PassFolder{Spool(state_.settings.store).inbox()}.captures() /
         PassFolder::key(state_.device.facts.id, config.id().text);
}

void PlanResolver::hand_to_service(RegisteredKernel& entry, Launch launch) {
  const Shape shape = launch.shape();
  launch.captured = provenance(state_.device.facts, entry.ids);
  launch.captured->properties = state_.device.properties;
  capturer_.publish(capture_folder(entry.config(shape)), "library", launch);
  state_.count(&Activity::handed_to_service);
  postpone(entry, shape, service_interval, true);
}

const Plan* PlanResolver::ask_service(RegisteredKernel& entry, const Shape& shape) {
  const bool is_waiting = fs::exists(capture_folder(entry.config(shape)));
  // Whatever level the service has searched at is accepted.
  if (const auto answer = stored(entry, shape);
      answer && answer->outcome != Outcome::pending && !answer->is_outdated()) {
    forget(entry, shape);
    return registry_.learn(entry, *answer);
  }
  postpone(entry, shape, is_waiting ? service_interval : retry_interval, is_waiting);
  return nullptr;
}

void PlanResolver::tune(RegisteredKernel& entry, const Launch& launch) {
  const Shape shape = launch.shape();
  const Result result =
      searches_.sweep(Result::pending(state_.device.facts.id, entry.config(shape)), entry.terms,
                      [&](Engine& engine, const Request& request) {
                        Tuning tuning = engine.tune({launch}, request);
                        if (tuning.analysis)
                          entry.plans->set_analysis(state_.tag, *tuning.analysis);
                        return tuning;
                      });
  if (is_temporary(result.reason)) return postpone(entry, shape, retry_interval);
  // It may be a warm-up, with real input soon to come.
  if (result.reason == Reason::nothing_changed && retry_later(entry, shape)) return;
  result.outcome == Outcome::pending ? settle_unmeasured(entry, shape)
                                     : registry_.learn(entry, result);
  forget(entry, shape);
}

void PlanResolver::use_copies(RegisteredKernel& entry, const Shape& shape, const Launch* copied) {
  // A copy failed, most likely because the call was invalid. The next launch tries again.
  if (copied == nullptr) return forget(entry, shape);
  try {
    state_.options.use_service ? hand_to_service(entry, *copied) : tune(entry, *copied);
  } catch (const DeviceLost&) {
    forget(entry, shape);
    throw;
  } catch (const Error& error) {
    give_up(entry, shape, error);
  }
}

const Plan* PlanResolver::resolve(const LaunchCall& call, const Kernel::State& kernel,
                                  Handle<cl_event>& gate) {
  RegisteredKernel& entry = *kernel.entry;
  const Shape shape = call.shape();
  catch_up();
  if (const std::optional<Unsettled> unsettled = claim(entry, shape)) {
    try {
      const Plan* plan =
          unsettled->is_handed_over ? ask_service(entry, shape) : recall(entry, shape);
      if (plan != nullptr && plan->is_final) {
        forget(entry, shape);
        return plan;
      }
      if (!searches_.may_search(entry.terms)) return settle_unmeasured(entry, shape);
      if (!unsettled->is_handed_over) capture(call, kernel, gate);
    } catch (const OpenclError&) {
      forget(entry, shape);  // The enqueue that follows reports the error to the caller.
    } catch (const Error& error) {
      return give_up(entry, shape, error);
    }
    catch_up();
  }
  return entry.plans->find({state_.tag, shape});
}

}  // namespace lwstune
