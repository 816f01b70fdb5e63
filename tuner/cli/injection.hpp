// Runs the host (the user's program) with the interceptor loaded into it.
#pragma once

#include "tuner/cli/command.hpp"

#include <sys/wait.h>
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

// For trouble of our own before the program has started: warns, and becomes the program.
[[noreturn]] void run_bare(const CommandLine& program, const std::exception& trouble);

// For trouble after it has ended: reports it, and keeps a status that says that the program failed.
template <class Work>
int after_host(int status, const Work& work) {
  try {
    work();
    return status;
  } catch (const std::exception& error) {
    say(error.what());
    return status != 0 ? status : W_EXITCODE(1, 0);
  }
}

// Why a journal that saw OpenCL lists no launch.
std::string no_launches_text(const Journal& journal);

// Returns the host's exit code from a waitpid status. If a signal killed it, raises that signal.
int exit_like(int status);

// What to tell a user whose program never reached the interceptor.
extern const char* const saw_no_opencl;

}  // namespace lwstune
