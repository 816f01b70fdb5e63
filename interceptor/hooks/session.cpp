#include "interceptor/hooks/session.hpp"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <fmt/format.h>
#include <sys/stat.h>
#include <atomic>
#include <map>

#include "common/internal_variables.hpp"
#include "common/opencl/devices.hpp"
#include "interceptor/apply/plans.hpp"

namespace lwstune {
namespace {

// A journal file that is created at first use, since many processes never build or launch anything.
class LazyJournal {
 public:
  void want(const PassFolder& folder) {
    if (folder.path.empty()) return;
    // Without a journal the stored results still apply.
    attempt([&] { JournalWriter::announce(folder.journal()); });
    folder_ = &folder;
    state_ = State::wanted;
  }
  JournalWriter* get() noexcept { return state_ == State::wanted ? make() : writer_.load(); }
  // Called in a forked child, where the parent's events and journal slots are invalid. A child
  // forked before the journal was created still creates its own.
  void disown() { writer_ = nullptr; }

 private:
  enum class State : uint8_t { unwanted, wanted, settled };

  JournalWriter* make() noexcept {
    // Racing threads may each create a journal; only the first is used, and the others stay empty.
    JournalWriter* made = nullptr;
    if (!attempt([&] { made = new JournalWriter(folder_->journal()); }))
      attempt([&] { JournalWriter::announce_failure(folder_->journal()); });
    const std::lock_guard lock(state_mutex());
    if (state_ == State::wanted) writer_ = made;
    state_ = State::settled;
    return writer_;
  }

  const PassFolder* folder_ = nullptr;
  std::atomic<State> state_;
  std::atomic<JournalWriter*> writer_;
};

Session* current = nullptr;
Capturer* current_capturer = nullptr;
constinit LazyJournal pass_file;
constinit LazyJournal stats_file;

// The host may have closed its stderr, and opened a file or a socket of its own under that number.
bool is_users_error_stream() noexcept try {
  const std::string given = variable(internal::error_stream);
  struct stat status {};
  if (given.empty())
    return isatty(STDERR_FILENO) != 0 ||
           (fstat(STDERR_FILENO, &status) == 0 && S_ISFIFO(status.st_mode));
  return identity_of(STDERR_FILENO) == given;
} catch (const std::bad_alloc&) {
  return false;
}

void before_fork() {
  fork_guard().lock();
  state_mutex().lock();
}

void after_fork() {
  state_mutex().unlock();
  fork_guard().unlock();
}

void after_fork_in_child() {
  after_fork();
  pass_file.disown();
  stats_file.disown();
}

}  // namespace

Mode start_session() {
  current = new Session{.settings = Settings::from_environment(),
                        .pass = {variable(internal::pass)},
                        .stats = {variable(internal::stats)}};
  // No mode is set when the user lists the layer in OPENCL_LAYERS by hand; that acts as `run`.
  const std::string mode = variable(internal::mode);
  const Mode chosen = mode.empty() ? Mode::run : parse_name<Mode>(mode);
  if (chosen == Mode::off) return chosen;
  pthread_atfork(before_fork, after_fork, after_fork_in_child);
  // Make the paths absolute now, before the host changes its working directory.
  for (std::string* path : {&current->settings.store, &current->settings.shipped_store}) {
    if (!path->empty()) *path = fs::absolute(*path);
  }
  current_capturer = new Capturer(current->settings, true);
  pass_file.want(current->pass);
  stats_file.want(current->stats);
  return current->mode = chosen;
}

const Session& session() {
  return *current;
}

Capturer& capturer() {
  return *current_capturer;
}

JournalWriter* journal() noexcept {
  return pass_file.get();
}

JournalWriter* stats_journal() noexcept {
  return stats_file.get();
}

std::mutex& fork_guard() {
  static constinit std::mutex lock;
  return lock;
}

void warn(std::string_view trouble) noexcept {
  static std::atomic_flag warned;
  if (warned.test_and_set()) return;
  if (!is_users_error_stream()) return;
  // Writing to a pipe that nobody reads would kill the host, and to a full one would stall it.
  pollfd state{STDERR_FILENO, POLLOUT, 0};
  if (poll(&state, 1, 0) <= 0 || state.revents != POLLOUT) return;
  std::array<char, 1024> line{};
  const auto end = fmt::format_to_n(line.data(), line.size(),
                                    "lwstune: {:.900}; the program goes on as it is\n", trouble);
  std::ignore = write(STDERR_FILENO, line.data(), static_cast<size_t>(end.out - line.data()));
}

const KnownDevice& known_device(cl_device_id device) {
  // Keyed by id and not by handle, because drivers reuse the handles of sub-devices.
  static auto& known = *new std::map<DeviceId, KnownDevice>;
  const DeviceFacts facts = describe(device);
  std::unique_lock lock(state_mutex());
  const auto [place, is_new] =
      known.emplace(facts.id, KnownDevice{facts, device_tag(facts.id.text)});
  lock.unlock();
  if (JournalWriter* notes = journal(); notes != nullptr && is_new)
    attempt([&] { notes->note(facts); });
  return place->second;
}

}  // namespace lwstune
