#pragma once

#include <functional>
#include <vector>

#include "core/settings.hpp"
#include "store/store.hpp"
#include "tuner/task.hpp"

namespace lwstune {

struct PassProgress {
  size_t done = 0;
  size_t total = 0;
  std::string current;               // What is being worked on.
  const Result* finished = nullptr;  // Set once for each result.
};

struct PassTotals {
  size_t swept = 0;    // Configurations for which any size was run.
  size_t settled = 0;  // Those that the store had an answer for.
  size_t binaries = 0;
  size_t binaries_left = 0;
  Phases phases;
  Duration binary_time{};
  Duration elapsed{};

  void operator+=(const PassTotals& more) {
    swept += more.swept;
    settled += more.settled;
    binaries += more.binaries;
    binaries_left += more.binaries_left;
    phases += more.phases;
    binary_time += more.binary_time;
    elapsed += more.elapsed;
  }
};

// Works through tasks in a supervised worker, heaviest first and within the budget, and commits
// each result at once. Afterwards `tasks` has one task a configuration, each with its result.
PassTotals run_pass(std::vector<Task>& tasks, const Store& store, const Settings& settings,
                    const std::function<void(const PassProgress&)>& report);

}  // namespace lwstune
