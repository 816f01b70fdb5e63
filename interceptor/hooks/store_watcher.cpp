#include "interceptor/hooks/store_watcher.hpp"

#include <pthread.h>

#include <csignal>
#include <thread>

#include "common/stopwatch.hpp"
#include "interceptor/hooks/session.hpp"
#include "interceptor/hooks/stores.hpp"

namespace lwstune {
namespace {

constexpr Duration interval = std::chrono::seconds(1);

// Under `state_mutex`.
std::vector<std::weak_ptr<ProgramPlans>>& watched() {
  static auto& list = *new std::vector<std::weak_ptr<ProgramPlans>>;
  return list;
}

void read_store() {
  std::unique_lock lock(state_mutex());
  std::erase_if(watched(), [](const auto& plans) { return plans.expired(); });
  const std::vector<std::weak_ptr<ProgramPlans>> all = watched();
  lock.unlock();
  const HostStores stores;
  for (const auto& weak : all) {
    if (const auto plans = weak.lock()) plans->read(stores, session().settings);
  }
}

[[noreturn]] void watch() {
  pthread_setname_np(pthread_self(), "lwstune");
  // Modification times are coarse, so the store is read twice after each change: another commit may
  // follow within the same tick.
  std::array<fs::file_time_type, 2> seen{};
  for (Duration cost{};;) {
    // With many results, reading them all again must not become the host's main work.
    std::this_thread::sleep_for(std::max(interval, 20 * std::exchange(cost, {})));
    const Stopwatch stopwatch(cost);
    attempt([&] {
      std::error_code absent;
      const fs::file_time_type now = fs::last_write_time(session().settings.store, absent);
      const bool is_news = std::exchange(seen[0], std::exchange(seen[1], now)) != now;
      const std::lock_guard lock(fork_guard());
      if (is_news) read_store();
    });
  }
}

void start_thread() {
  // Start the thread with all signals blocked, so that they go to the host's own threads.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  attempt([] { std::thread(watch).detach(); });
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace

void watch_store(const std::shared_ptr<ProgramPlans>& plans) {
  static std::atomic_flag is_started;
  if (!is_started.test_and_set()) start_thread();
  const std::lock_guard lock(state_mutex());
  if (watched().size() == watched().capacity())
    std::erase_if(watched(), [](const auto& known) { return known.expired(); });
  watched().push_back(plans);
}

void read_stores_now() noexcept {
  attempt([] {
    const std::lock_guard lock(fork_guard());
    read_store();
  });
}

}  // namespace lwstune
