#pragma once

#include <atomic>

#include "tuner/worker/engine.hpp"

#include "tuner/library/programs.hpp"

namespace lwstune {

// Runs a tuner's searches one at a time and within its budget, and stores what they find.
class SearchRunner {
 public:
  using Search = std::function<Tuning(Engine&, const Request&)>;

  SearchRunner(TunerState& state, Programs& programs) : state_(state), programs_(programs) {}

  bool may_search(const Terms& terms) const;
  // Searches the configuration that the pending `result` names. If another process is timing the
  // device, or this thread is already searching, it comes back pending with Reason::too_noisy.
  Result sweep(const Result& result, const Terms& terms, const Search& search);

  // Likewise for an operation, whose launches go with these pending results. Nothing if the device
  // is busy. Throws SkipLaunch if the first alternative cannot be replayed.
  std::optional<Ranking> choose(const std::vector<Launch>& launches,
                                const std::vector<Result>& results, const std::string& key);

 private:
  // Runs `work` with the time that it may take, or says why not.
  Reason with_device(const Settings& settings, const std::function<void(Duration)>& work);
  Request request(const Result& result, const Settings& settings, Duration time);
  void keep(Tuning& tuning);
  Duration time_left() const { return state_.settings.budget - spent_.load(); }

  TunerState& state_;
  Programs& programs_;
  std::mutex mutex_;
  std::optional<Engine> engine_;
  bool was_kept_waiting_ = false;
  std::atomic<Duration> spent_{};
};

}  // namespace lwstune
