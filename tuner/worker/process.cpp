#include "tuner/worker/process.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>

#include "common/c_library.hpp"
#include "common/error.hpp"
#include "common/files.hpp"

namespace lwstune {
namespace {

std::atomic<int> first_stop;
std::atomic<pid_t> listener;
bool was_child_signal_ignored = false;

void on_signal(int number, siginfo_t* origin, void* /*context*/) {
  int none = 0;
  if (number != SIGUSR1 && number != SIGUSR2) first_stop.compare_exchange_strong(none, number);
  // A signal from the terminal (SI_KERNEL) has already reached the child, so it is not forwarded.
  const int saved = errno;
  if (listener != 0 && origin->si_code != SI_KERNEL) kill(listener, number);
  errno = saved;
}

void on_failed_write(int /*number*/) {}

// A signal that was ignored at start stays ignored, so that children inherit that, as under nohup.
void catch_unless_ignored(int number, struct sigaction action) {
  struct sigaction before {};
  sigaction(number, nullptr, &before);
  if (before.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);
}

// Returns only on failure, with errno set.
void try_to_execute(CommandLine command, const Variables& variables) {
  CommandLine entries = entries_of(variables);
  execvpe(command.front().c_str(), pointers_to(command).data(), pointers_to(entries).data());
}

}  // namespace

std::vector<char*> pointers_to(CommandLine& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

CommandLine entries_of(const Variables& variables) {
  CommandLine entries;
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

Variables environment() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t sign = text.find('=');
    if (sign != std::string_view::npos)
      variables.emplace(text.substr(0, sign), text.substr(sign + 1));
  }
  return variables;
}

void execute(const CommandLine& command, const Variables& variables) {
  try_to_execute(command, variables);
  fail_on_file("run", command.front());
}

pid_t spawn(const CommandLine& command, const Variables& variables,
            const std::function<void()>& prepare) {
  // A successful exec closes this pipe; after a failed one the child writes errno to it.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_on_file("run", command.front());
  const Descriptor reader(ends[0]);
  Descriptor writer(fcntl(Descriptor(ends[1]).get(), F_DUPFD_CLOEXEC, 64));
  // While SIGCHLD is ignored, a child leaves no status to wait for.
  if (std::signal(SIGCHLD, SIG_DFL) == SIG_IGN) was_child_signal_ignored = true;
  const pid_t child = fork();
  if (child < 0) fail_on_file("run", command.front());
  if (child == 0) {
    if (prepare) prepare();
    try_to_execute(command, variables);
    const int cause = errno;
    std::ignore = write(writer.get(), &cause, sizeof cause);
    _exit(1);
  }
  writer = Descriptor();
  int cause = 0;
  if (TEMP_FAILURE_RETRY(read(reader.get(), &cause, sizeof cause)) <= 0) return child;
  wait_for(child);
  errno = cause;
  fail_on_file("run", command.front());
}

void restore_child_signal() {
  if (was_child_signal_ignored) std::signal(SIGCHLD, SIG_IGN);
}

int wait_for(pid_t child) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status;
}

std::string describe_ending(int status) {
  if (WIFSIGNALED(status)) return signal_text(WTERMSIG(status));
  return fmt::format("exit status {}", WEXITSTATUS(status));
}

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) {
    catch_unless_ignored(number, action);
  }
  // With SIGXFSZ caught, a write past RLIMIT_FSIZE fails instead of killing the process. SIG_IGN
  // would do the same, but children would inherit it.
  action = {};
  action.sa_handler = on_failed_write;
  catch_unless_ignored(SIGXFSZ, action);
  // Likewise for a closed pipe, which must not replace the exit status of the user's program.
  catch_unless_ignored(SIGPIPE, action);
}

int stop_signal() {
  return first_stop;
}

void forward_signals_to(pid_t child) {
  listener = child;
  if (child != 0 && first_stop != 0) kill(child, first_stop);
}

}  // namespace lwstune
