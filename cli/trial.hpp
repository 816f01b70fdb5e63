#pragma once

#include "cli/command.hpp"
#include "store/store.hpp"

namespace lwstune {

// Runs a program in pairs, tuned and untuned, with its output discarded. Stores the gains, and
// withdraws each size that loses. `results` are the program's launches, and are brought up to date.
// A regular file on stdin is read again from `input_start`. Nothing if no launch is tuned, or a
// signal came first.
std::optional<Trial> run_trial(const Invocation& call, const Store& store,
                               const std::string& command, uint64_t pairs, off_t input_start,
                               std::vector<Result>& results);

}  // namespace lwstune
