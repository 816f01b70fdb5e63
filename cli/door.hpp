#pragma once

#include "cli/command.hpp"

#include "core/files.hpp"
#include "store/journal.hpp"

namespace lwstune {

// The environment in which the invocation's program, and its children, meet the interceptor.
// `pass` is where it reports launches to, and `stats` its counts, if anywhere.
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

// Runs the invocation's program with a journal of its own, and leaves the store alone.
Observed observe_host(const Invocation& call, Mode mode, const std::function<void()>& prepare = {});

// The exit status to leave with; or, if the program died of a signal, dies of the same.
int end_like(int status);

// What to tell a user whose program never reached the interceptor.
extern const char* const saw_no_opencl;

}  // namespace lwstune
