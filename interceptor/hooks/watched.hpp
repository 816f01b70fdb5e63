// What a host records of its launches while it is timed.
#pragma once

#include <unordered_map>

#include "interceptor/apply/plans.hpp"
#include "interceptor/capture/sample_set.hpp"
#include "interceptor/capture/sweep_finder.hpp"

namespace lwstune {

// One configuration that this process has launched.
struct Watched {
  size_t slot = 0;
  LaunchKey key;
  SampleSet samples;
  Duration time{};
  uint64_t timed = 0;
  uint64_t sweep_launches = 0;
  bool has_come_back = false;  // It was launched again after another shape of its kernel.

  std::unique_ptr<Result> note;  // What the journal says of it, kept while it has a capture.
  bool is_noted = false;
  bool is_being_examined = false;
  bool is_closed = false;  // Nothing of it will be captured.
  int retries = 3;
  std::optional<Clock::time_point> retry_time;

  bool is_captured() const { return !samples.kept().empty(); }
};

struct WatchedKernel {
  std::unordered_map<LaunchKey, Watched, LaunchKey::Hash> shapes;
  std::vector<Watched*> captured;  // Those that count against the shape limit.
  const Watched* latest = nullptr;
  SweepFinder sweeps;
};

// Under `state_mutex`, with all that it holds. Entries are never moved or erased.
struct Watchlist {
  std::map<std::pair<std::string, std::string>, WatchedKernel> kernels;  // By code and name.
  std::map<size_t, Watched*> by_slot;
  size_t slots = 0;
  Duration time{};
  // A pause between launches shows only while they all come from one queue.
  std::optional<uint64_t> only_queue = 0;  // Zero before the first launch.
  Duration last_end{};
};

inline Watchlist& watchlist() {
  static auto& list = *new Watchlist;
  return list;
}

}  // namespace lwstune
