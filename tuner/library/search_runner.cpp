#include "tuner/library/search_runner.hpp"

#include "common/result_text.hpp"
#include "store/database/records.hpp"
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

Reason SearchRunner::with_device(const Settings& settings,
                                 const std::function<void(Duration)>& work) {
  if (is_sweeping) return Reason::too_noisy;
  const Sweeping sweeping;
  const std::lock_guard lock(mutex_);
  const Clock::time_point wait_end =
      Clock::now() + (was_kept_waiting_ ? Duration{} : longest_lock_wait);
  const auto turn = lock_device(settings.lock_folder, state_.device.facts.id,
                                [&] { return Clock::now() < wait_end; });
  was_kept_waiting_ = !turn;
  const Duration time = std::min(settings.budget, time_left());
  if (time <= Duration{}) return Reason::out_of_time;
  if (!turn) return Reason::too_noisy;
  const Clock::time_point start = Clock::now();
  if (!engine_)
    engine_.emplace(state_.device, state_.context.get(),
                    [this](const ProgramId& id) { return programs_.find(id); });
  work(time);
  spent_ = spent_.load() + (Clock::now() - start);
  return Reason::none;
}

Request SearchRunner::request(const Result& result, const Settings& settings, Duration time) {
  Request made{.result = result,
               .level = settings.level,
               .trust = settings.trust,
               .may_split = !settings.no_split};
  state_.attempt([&](const LayeredStore& stores) { made = request_for(result, stores, settings); });
  made.time_left = time;
  return made;
}

void SearchRunner::keep(Tuning& tuning) {
  Result& found = tuning.result;
  found.usage = {1, found.comparison.baseline};
  if (tuning.landscape.launches() > 0 || !tuning.guarded.empty()) state_.count(&Activity::swept);
  if (!state_.options.binaries) tuning.binary.reset();
  // An error may come from this one call's arguments, so it is not stored.
  if (!is_fault(found.reason) && found.outcome != Outcome::pending)
    state_.attempt([&](const LayeredStore& stores) { commit(stores.top(), tuning); });
  state_.log(is_fault(found.reason) ? Severity::warning : Severity::info,
             decision_text(tuning.guarded.empty() ? found : tuning.guarded.front().result));
}

Result SearchRunner::sweep(const Result& result, const Terms& terms, const Search& search) {
  const Settings settings = state_.settings_for(terms);
  Tuning tuning{result};
  const Reason obstacle = with_device(
      settings, [&](Duration time) { tuning = search(*engine_, request(result, settings, time)); });
  if (obstacle != Reason::none) tuning.result.keep_baseline(obstacle);
  if (!is_sweeping) keep(tuning);
  return tuning.result;
}

std::optional<Ranking> SearchRunner::choose(const std::vector<Launch>& launches,
                                            const std::vector<Result>& results,
                                            const std::string& key) {
  const Settings settings = state_.settings_for({});
  std::optional<Chosen> chosen;
  with_device(settings, [&](Duration time) {
    std::vector<Request> requests;
    for (const Result& result : results) requests.push_back(request(result, settings, time));
    chosen = engine_->choose(launches, requests);
  });
  if (!chosen) return std::nullopt;
  for (Tuning& tuning : chosen->tunings) keep(tuning);
  const Ranking& ranking = chosen->ranking;
  state_.attempt([&](const LayeredStore& stores) {
    put_ranking(stores.top(), state_.device.facts.id, key, ranking);
  });
  state_.log(ranking.alternatives.back().status == Status::ok ? Severity::info : Severity::warning,
             ranking_text(ranking));
  return ranking;
}

}  // namespace lwstune
