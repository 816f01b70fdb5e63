#include "interceptor/session.hpp"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <map>

#include "core/internal_variables.hpp"
#include "runtime/devices.hpp"
#include "runtime/library_file.hpp"
#include "runtime/origin.hpp"

namespace lwstune {
namespace {

enum class JournalState : uint8_t { unwanted, wanted, settled };

Session* current = nullptr;
std::atomic<JournalState> journal_state;
std::atomic<JournalWriter*> open_journal;

JournalWriter* make_journal() {
  // Two threads may each make one; the loser's stays empty.
  JournalWriter* made = nullptr;
  attempt([&] { made = new JournalWriter(current->pass.journal()); });
  const std::lock_guard lock(books());
  if (journal_state == JournalState::wanted) open_journal = made;
  journal_state = JournalState::settled;
  return open_journal;
}

void after_fork_in_child() {
  books().unlock();
  // The parent's events and slots mean nothing here. A child forked earlier starts its own.
  if (journal_state == JournalState::settled) open_journal = nullptr;
}

}  // namespace

Mode start_session() {
  current =
      new Session{.settings = Settings::from_environment(), .pass = {variable(internal::pass)}};
  // A layer that the user names in OPENCL_LAYERS applies the store.
  const std::string mode = variable(internal::mode);
  const Mode chosen = mode.empty() ? Mode::run : parse_name<Mode>(mode);
  if (chosen == Mode::off) return chosen;
  pthread_atfork([] { books().lock(); }, [] { books().unlock(); }, after_fork_in_child);
  // Settled now, before the host changes folder.
  for (std::string* path : {&current->settings.store, &current->settings.shipped_store}) {
    if (!path->empty()) *path = fs::absolute(*path);
  }
  if (!current->pass.path.empty()) {
    JournalWriter::announce(current->pass.journal());
    journal_state = JournalState::wanted;
  }
  return current->mode = chosen;
}

const Session& session() {
  return *current;
}

JournalWriter* journal() noexcept {
  return journal_state == JournalState::wanted ? make_journal() : open_journal.load();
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

Provenance provenance(const KnownDevice& device, const ProgramId& program) {
  // The next table is the loader's own unless another layer lies between.
  std::string loader = library_path(reinterpret_cast<const void*>(api.clGetPlatformIDs));
  if (!fs::path(loader).filename().native().starts_with("libOpenCL")) loader.clear();
  return {device.facts.id, device.facts.compute_units, program,
          Origin{loader, driver_variables(), thread_stack_size()}};
}

}  // namespace lwstune
