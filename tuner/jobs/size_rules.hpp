#pragma once

#include <vector>

#include "tuner/jobs/task.hpp"

namespace lwstune {

// A task for a rule wherever a kernel ran at more global work sizes than were captured. `launches`
// are all that the program made.
std::vector<Task> rule_tasks(const std::vector<Task>& tasks, const std::vector<Result>& launches);

// Puts each rule in place of the pending launches that it covers, with their usage. Returns those.
std::vector<Result> fold_into_rules(std::vector<Result>& launches, std::vector<Result> rules);

}  // namespace lwstune
