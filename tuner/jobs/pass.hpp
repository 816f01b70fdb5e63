#pragma once

#include <functional>
#include <vector>

#include "common/settings.hpp"
#include "store/database/store.hpp"
#include "tuner/jobs/task.hpp"

namespace lwstune {

struct PassProgress {
  size_t done = 0;
  size_t total = 0;
  std::string current;               // What is being worked on.
  const Result* finished = nullptr;  // Set once for each result.
  size_t variants = 0;  // Of the current kernel, if it has parameters, that have been tried so far.
};

struct PassTotals {
  size_t swept = 0;      // Configurations for which any size was run.
  size_t settled = 0;    // Configurations whose stored result was still good.
  size_t rechecked = 0;  // Outdated winners that passed today's checks.
  size_t binaries = 0;
  size_t binaries_left = 0;
  size_t copies = 0;
  size_t unresolved = 0;  // Launches of workload files that there was no time to look at.
  std::vector<std::string> binary_failures;
  std::vector<Ranking> rankings;
  Phases phases;
  Duration binary_time{};
  Duration elapsed{};

  void operator+=(const PassTotals& more) {
    swept += more.swept;
    settled += more.settled;
    rechecked += more.rechecked;
    binaries += more.binaries;
    binaries_left += more.binaries_left;
    copies += more.copies;
    unresolved += more.unresolved;
    binary_failures.insert(binary_failures.end(), more.binary_failures.begin(),
                           more.binary_failures.end());
    rankings.insert(rankings.end(), more.rankings.begin(), more.rankings.end());
    phases += more.phases;
    binary_time += more.binary_time;
    elapsed += more.elapsed;
  }
};

// Runs a pass: tunes the tasks in a supervised worker, by weight and within the time budget, and
// commits each result at once. Afterwards `tasks` has one task per configuration, with its result.
PassTotals run_pass(std::vector<Task>& tasks, const Store& store, const Settings& settings,
                    const std::function<void(const PassProgress&)>& report);

}  // namespace lwstune
