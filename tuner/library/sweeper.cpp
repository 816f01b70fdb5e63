#include "tuner/library/sweeper.hpp"

#include "core/result_text.hpp"
#include "tuner/device_turn.hpp"
#include "tuner/ledger.hpp"

namespace lwstune {

namespace {

constexpr Duration turn_patience = std::chrono::seconds(2);

// A job's callback may launch through the tuner.
thread_local bool is_sweeping = false;

struct Sweeping {
  Sweeping() { is_sweeping = true; }
  ~Sweeping() { is_sweeping = false; }
};

}  // namespace

bool Sweeper::may_sweep(const Terms& terms) const {
  const Settings settings = cache_.settings_for(terms);
  return settings.level != Level::none && std::min(settings.budget, time_left()) > Duration{};
}

Result Sweeper::sweep(const Result& result, const Terms& terms, const Search& search) {
  Tuning tuning{result};
  tuning.result.leave_alone(Reason::too_noisy);
  if (is_sweeping) return tuning.result;
  const Sweeping sweeping;
  const std::lock_guard lock(mutex_);
  const Settings settings = cache_.settings_for(terms);
  const Clock::time_point patience_end =
      Clock::now() + (was_kept_waiting_ ? Duration{} : turn_patience);
  const auto turn =
      take_turn(settings.lock_folder, result.device, [&] { return Clock::now() < patience_end; });
  was_kept_waiting_ = !turn;

  const Clock::time_point start = Clock::now();
  const Clock::time_point deadline = start + std::min(settings.budget, time_left());
  if (deadline <= start) tuning.result.leave_alone(Reason::out_of_time);
  if (turn && deadline > start) {
    Request request{.result = result,
                    .level = settings.level,
                    .trust = settings.trust,
                    .may_split = !settings.no_split};
    cache_.attempt(
        [&](const StoreStack& stores) { request = request_for(result, stores.top(), settings); });
    request.time_left = deadline - Clock::now();
    if (!engine_) engine_.emplace(cache_.device, cache_.context.get());
    tuning = search(*engine_, request);
  }
  spent_ = spent_.load() + (Clock::now() - start);

  Result& found = tuning.result;
  found.usage = {1, found.comparison.baseline};
  if (tuning.landscape.launches() > 0) cache_.count(&Activity::swept);
  if (!cache_.options.binaries) tuning.binary.reset();
  // A fault may be this one call's, so it is not remembered beyond this process.
  if (!is_fault(found.reason) && found.outcome != Outcome::pending) {
    cache_.attempt([&](const StoreStack& stores) { commit(stores.top(), tuning); });
  }
  cache_.log(is_fault(found.reason) ? Severity::warning : Severity::info, decision_text(found));
  return found;
}

}  // namespace lwstune
