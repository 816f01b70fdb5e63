#pragma once

#include "store/database/store.hpp"
#include "tuner/cli/command.hpp"

namespace lwstune {

// `tune --confirm`: runs the host in pairs, tuned and untuned, with its output discarded. Stores
// the gains, withdraws each size that is slower, and updates `results` to match. A file on stdin is
// read again from `input_start`. Returns nothing if no launch is tuned or a signal stops the runs.
std::optional<Trial> run_trial(const Invocation& call, const Store& store,
                               const std::string& command, uint64_t pairs, off_t input_start,
                               std::vector<Result>& results);

}  // namespace lwstune
