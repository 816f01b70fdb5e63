#pragma once

#include <nlohmann/json_fwd.hpp>
#include "tuner/cli/command.hpp"

#include "tuner/jobs/pass.hpp"
#include "tuner/report/time_shares.hpp"

namespace lwstune {

// Shared by `tune` and `bench`: running a tuning pass with progress, and printing its summary.

PassTotals tune_with_progress(std::vector<Task>& tasks, const Store& store,
                              const Settings& settings);
std::vector<Result> results_of(const std::vector<Task>& tasks);

std::string totals_text(const PassTotals& totals);
nlohmann::ordered_json closing_json(const Store& store, std::vector<Result> results,
                                    const PassTotals& totals);
// What a pass knows beyond its results, if it ran a program.
struct ProgramFindings {
  std::optional<TimeShares> shares;
  std::optional<Trial> trial;
};

// The summary of a pass: a table and totals, or with --json one object.
std::string summary_text(const Invocation& call, const Store& store,
                         const std::vector<Result>& results, const std::vector<Task>& tasks,
                         const PassTotals& totals, const ProgramFindings& findings = {});

// Prints the errors found in workloads, and returns whether there were any.
bool print_faults(const std::vector<Task>& tasks);

// If a signal stopped the pass, says so and returns 128 + the signal; otherwise returns 0.
int status_after_stop();

}  // namespace lwstune
