#include "interceptor/follower.hpp"

#include <pthread.h>

#include <csignal>
#include <thread>

#include "interceptor/shelf.hpp"

namespace lwstune {
namespace {

constexpr Duration interval = std::chrono::seconds(1);

// Under `books`.
std::vector<std::weak_ptr<PlanBook>>& followed() {
  static auto& list = *new std::vector<std::weak_ptr<PlanBook>>;
  return list;
}

void read_store() {
  std::unique_lock lock(books());
  std::erase_if(followed(), [](const auto& book) { return book.expired(); });
  const std::vector<std::weak_ptr<PlanBook>> all = followed();
  lock.unlock();
  const Shelf shelf;
  for (const auto& weak : all) {
    if (const auto book = weak.lock()) shelf.load_plans(*book);
  }
}

[[noreturn]] void follow() {
  pthread_setname_np(pthread_self(), "lwstune");
  // A file's time is coarse, so a change is read twice: a commit may follow within the same tick.
  std::array<fs::file_time_type, 2> seen{};
  for (;;) {
    std::this_thread::sleep_for(interval);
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
  // The host's signals are for the host's threads.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  attempt([] { std::thread(follow).detach(); });
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace

void follow_store(const std::shared_ptr<PlanBook>& book) {
  static std::atomic_flag is_started;
  if (!is_started.test_and_set()) start_thread();
  const std::lock_guard lock(books());
  std::erase_if(followed(), [](const auto& known) { return known.expired(); });
  followed().push_back(book);
}

}  // namespace lwstune
