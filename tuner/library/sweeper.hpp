#pragma once

#include <atomic>
#include "tuner/engine.hpp"

#include "tuner/library/cache.hpp"

namespace lwstune {

// Runs a tuner's searches one at a time and within its budget, and stores what they find.
class Sweeper {
 public:
  using Search = std::function<Tuning(Engine&, const Request&)>;

  explicit Sweeper(Cache& cache) : cache_(cache) {}

  bool may_sweep(const Terms& terms) const;
  // `result` is pending and names the configuration. It stays so, as too noisy, if another process
  // is timing the device or the call comes from within a search.
  Result sweep(const Result& result, const Terms& terms, const Search& search);

 private:
  Duration time_left() const { return cache_.settings.budget - spent_.load(); }

  Cache& cache_;
  std::mutex mutex_;
  std::optional<Engine> engine_;
  bool was_kept_waiting_ = false;
  std::atomic<Duration> spent_{};
};

}  // namespace lwstune
