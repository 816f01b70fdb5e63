#pragma once

#include <nlohmann/json_fwd.hpp>
#include "cli/command.hpp"

#include "tuner/pass.hpp"

namespace lwstune {

// What `tune` and `bench` share: a pass with its progress, and what is said at its end.

PassTotals tune_with_progress(std::vector<Task>& tasks, const Store& store,
                              const Settings& settings);
std::vector<Result> results_of(const std::vector<Task>& tasks);

std::string totals_text(const PassTotals& totals);
nlohmann::ordered_json closing_json(const Store& store, std::vector<Result> results,
                                    const PassTotals& totals);
// The table, or with --json the same as an object.
std::string closing_words(const Invocation& call, const Store& store, std::vector<Result> results,
                          const PassTotals& totals, const std::optional<Trial>& trial = {});

// Says what is wrong with workloads, and returns whether anything is.
bool tell_faults(const std::vector<Task>& tasks);

// Says that a signal cut the pass short, if one did, and returns the shell's status for it.
int status_after_stop();

}  // namespace lwstune
