#include "tuner/library/search_runner.hpp"

#include "common/result_text.hpp"
#include "tuner/jobs/device_lock.hpp"
#include "tuner/jobs/result_io.hpp"

namespace lwstune {

namespace {

constexpr Duration longest_lock_wait = std::chrono::seconds(2);

// Set during a search. A job's callback may call the tuner, and a nested search would deadlock.
thread_local bool is_sweeping = false;

struct Sweeping {
  Sweeping() { is_sweeping = true; }
  ~Sweeping() { is_sweeping = false; }
};

}  // namespace

bool SearchRunner::may_search(const Terms& terms) const {
  const Settings settings = state_.settings_for(terms);
  return settings.level != Level::none && std::min(settings.budget, time_left()) > Duration{};
}

Result SearchRunner::sweep(const Result& result, const Terms& terms, const Search& search) {
  Tuning tuning{result};
  tuning.result.keep_baseline(Reason::too_noisy);
  if (is_sweeping) return tuning.result;
  const Sweeping sweeping;
  const std::lock_guard lock(mutex_);
  const Settings settings = state_.settings_for(terms);
  const Clock::time_point wait_end =
      Clock::now() + (was_kept_waiting_ ? Duration{} : longest_lock_wait);
  const auto turn =
      lock_device(settings.lock_folder, result.device, [&] { return Clock::now() < wait_end; });
  was_kept_waiting_ = !turn;

  const Clock::time_point start = Clock::now();
  const Clock::time_point deadline = start + std::min(settings.budget, time_left());
  if (deadline <= start) tuning.result.keep_baseline(Reason::out_of_time);
  if (turn && deadline > start) {
    Request request{.result = result,
                    .level = settings.level,
                    .trust = settings.trust,
                    .may_split = !settings.no_split};
    state_.attempt(
        [&](const LayeredStore& stores) { request = request_for(result, stores, settings); });
    request.time_left = deadline - Clock::now();
    if (!engine_) engine_.emplace(state_.device, state_.context.get());
    tuning = search(*engine_, request);
  }
  spent_ = spent_.load() + (Clock::now() - start);

  Result& found = tuning.result;
  found.usage = {1, found.comparison.baseline};
  if (tuning.landscape.launches() > 0 || !tuning.guarded.empty()) state_.count(&Activity::swept);
  if (!state_.options.binaries) tuning.binary.reset();
  // An error may come from this one call's arguments, so it is not stored.
  if (!is_fault(found.reason) && found.outcome != Outcome::pending) {
    state_.attempt([&](const LayeredStore& stores) { commit(stores.top(), tuning); });
  }
  state_.log(is_fault(found.reason) ? Severity::warning : Severity::info,
             decision_text(tuning.guarded.empty() ? found : tuning.guarded.front().result));
  return found;
}

}  // namespace lwstune
