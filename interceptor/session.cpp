#include "interceptor/session.hpp"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <map>

#include "core/internal_variables.hpp"
#include "runtime/devices.hpp"

namespace lwstune {
namespace {

// Made at its first use, since many processes never build or launch anything.
class LazyJournal {
 public:
  void want(const PassFolder& folder) {
    if (folder.path.empty()) return;
    JournalWriter::announce(folder.journal());
    folder_ = &folder;
    state_ = State::wanted;
  }
  JournalWriter* get() noexcept { return state_ == State::wanted ? make() : writer_.load(); }
  // The parent's events and slots mean nothing in a child. One forked earlier starts its own.
  void disown() { writer_ = nullptr; }

 private:
  enum class State : uint8_t { unwanted, wanted, settled };

  JournalWriter* make() noexcept {
    // Two threads may each make one; the loser's stays empty.
    JournalWriter* made = nullptr;
    attempt([&] { made = new JournalWriter(folder_->journal()); });
    const std::lock_guard lock(books());
    if (state_ == State::wanted) writer_ = made;
    state_ = State::settled;
    return writer_;
  }

  const PassFolder* folder_ = nullptr;
  std::atomic<State> state_;
  std::atomic<JournalWriter*> writer_;
};

Session* current = nullptr;
constinit LazyJournal pass_journal;
constinit LazyJournal stats_journal;

void before_fork() {
  fork_guard().lock();
  books().lock();
}

void after_fork() {
  books().unlock();
  fork_guard().unlock();
}

void after_fork_in_child() {
  after_fork();
  pass_journal.disown();
  stats_journal.disown();
}

}  // namespace

Mode start_session() {
  current = new Session{.settings = Settings::from_environment(),
                        .pass = {variable(internal::pass)},
                        .stats = {variable(internal::stats)}};
  // A layer that the user names in OPENCL_LAYERS applies the store.
  const std::string mode = variable(internal::mode);
  const Mode chosen = mode.empty() ? Mode::run : parse_name<Mode>(mode);
  if (chosen == Mode::off) return chosen;
  pthread_atfork(before_fork, after_fork, after_fork_in_child);
  // Settled now, before the host changes folder.
  for (std::string* path : {&current->settings.store, &current->settings.shipped_store}) {
    if (!path->empty()) *path = fs::absolute(*path);
  }
  pass_journal.want(current->pass);
  stats_journal.want(current->stats);
  return current->mode = chosen;
}

const Session& session() {
  return *current;
}

JournalWriter* journal() noexcept {
  return pass_journal.get();
}

JournalWriter* tally() noexcept {
  return stats_journal.get();
}

std::mutex& fork_guard() {
  static constinit std::mutex lock;
  return lock;
}

std::mutex& books() {
  static constinit std::mutex lock;
  return lock;
}

void warn(std::string_view trouble) noexcept {
  static std::atomic_flag warned;
  if (warned.test_and_set()) return;
  // Writing to a pipe that nobody reads would kill the host.
  pollfd state{STDERR_FILENO, POLLOUT, 0};
  if (poll(&state, 1, 0) < 0 || (state.revents & (POLLERR | POLLHUP | POLLNVAL)) != 0) return;
  std::array<char, 1024> line{};
  const auto end = fmt::format_to_n(line.data(), line.size(),
                                    "lwstune: {:.900}; the program goes on as it is\n", trouble);
  std::ignore = write(STDERR_FILENO, line.data(), static_cast<size_t>(end.out - line.data()));
}

uint64_t device_tag(std::string_view id) {
  return std::hash<std::string_view>{}(id);
}

const KnownDevice& known_device(cl_device_id device) {
  // By id and not by handle, because the handles of sub-devices are reused.
  static auto& known = *new std::map<DeviceId, KnownDevice>;
  const DeviceFacts facts = describe(device);
  std::unique_lock lock(books());
  const auto [place, is_new] =
      known.emplace(facts.id, KnownDevice{facts, device_tag(facts.id.text)});
  lock.unlock();
  if (JournalWriter* notes = journal(); notes != nullptr && is_new) notes->note(facts);
  return place->second;
}

}  // namespace lwstune
