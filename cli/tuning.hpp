#pragma once

#include "cli/command.hpp"
#include "tuner/pass.hpp"

namespace lwstune {

// What `tune` and `bench` share: a pass with its progress, and what is said at its end.

PassTotals tune_with_progress(std::vector<Task>& tasks, const Store& store,
                              const Settings& settings);
std::vector<Result> results_of(const std::vector<Task>& tasks);

// The table, or with --json the same as an object.
std::string closing_words(const Invocation& call, const Store& store, std::vector<Result> results,
                          const PassTotals& totals, size_t most_rows);

// Tunes workload files' tasks and prints the table. Returns the exit status.
int tune_files(const Invocation& call, std::vector<Task> tasks, size_t most_rows);

// Says that a signal cut the pass short, if one did, and returns the shell's status for it.
int status_after_stop();

}  // namespace lwstune
