#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "common/program.hpp"

namespace lwstune {

using CommandLine = std::vector<std::string>;

Variables environment();

// As exec takes them.
CommandLine entries_of(const Variables& variables);
std::vector<char*> pointers_to(CommandLine& texts);

// Replaces this process with the command, which is looked for on PATH. Throws on failure.
[[noreturn]] void execute(const CommandLine& command, const Variables& variables);

// Starts the command as a child, after `prepare` has run in it. Throws if it cannot be started.
pid_t spawn(const CommandLine& command, const Variables& variables,
            const std::function<void()>& prepare = {});

// For the user's program, before it starts: SIGCHLD is ignored again if it was before `spawn`.
void restore_child_signal();

// Returns the status as waitpid gives it.
int wait_for(pid_t child);
// A wait status in words, such as "Segmentation fault" or "exit status 3".
std::string describe_ending(int status);

// From now on SIGINT, SIGTERM, SIGHUP and SIGQUIT only ask this process to stop.
void catch_stop_signals();
// The first of those signals that was received, or zero.
int stop_signal();
// Passes signals on to a child until called again with zero.
void forward_signals_to(pid_t child);

}  // namespace lwstune
