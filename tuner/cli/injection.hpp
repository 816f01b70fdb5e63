// Runs the host (the user's program) with the interceptor loaded into it.
#pragma once

#include "tuner/cli/command.hpp"

#include "common/files.hpp"
#include "store/spool/journal.hpp"

namespace lwstune {

// The environment that loads the interceptor into the host and its children. `pass` is the folder
// for its journal and captures, and `stats` the one for its counts; either may be empty.
Variables host_variables(const Invocation& call, Mode mode, const fs::path& pass = {},
                         const fs::path& stats = {});

// Runs the program to its end, passing signals on. Returns the status as waitpid gives it.
int run_host(const CommandLine& program, const Variables& variables,
             const std::function<void()>& prepare = {});

struct Observed {
  int status = 0;
  Duration wall{};
  Journal journal;
};

// Runs the host with a temporary journal and returns that. No result is stored.
Observed observe_host(const Invocation& call, Mode mode, const std::function<void()>& prepare = {});

// Returns the host's exit code from a waitpid status. If a signal killed it, raises that signal.
int exit_like(int status);

// What to tell a user whose program never reached the interceptor.
extern const char* const saw_no_opencl;

}  // namespace lwstune
