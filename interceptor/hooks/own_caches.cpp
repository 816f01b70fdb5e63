#include "interceptor/hooks/own_caches.hpp"

#include <algorithm>
#include <cstring>
#include <deque>

#include "common/opencl/library_file.hpp"
#include "common/own_caches.hpp"
#include "common/state_mutex.hpp"
#include "common/text.hpp"
#include "interceptor/hooks/session.hpp"

namespace lwstune {
namespace {

constexpr Duration longest_search = std::chrono::seconds(1);  // For all of a process's binaries.
constexpr uint64_t largest_file = 64 << 20;

bool holds(const fs::path& file, std::string_view bytes) try {
  if (!fs::is_regular_file(file) || fs::file_size(file) < bytes.size() ||
      fs::file_size(file) > largest_file)
    return false;
  const std::string text = read_file(file);
  return memmem(text.data(), text.size(), bytes.data(), bytes.size()) != nullptr;
} catch (const std::exception&) {
  return false;
}

// Breadth first, so that a large tree does not hide the others.
fs::path find_file(std::deque<fs::path> open, std::string_view bytes, Clock::time_point deadline) {
  for (; !open.empty() && Clock::now() < deadline; open.pop_front()) {
    if (holds(open.front(), bytes)) return open.front();
    if (open.front().extension() != ".spool")
      std::ranges::move(list_folder(open.front()), std::back_inserter(open));
  }
  return {};
}

}  // namespace

void note_own_caches() {
  static constinit std::array<std::atomic<bool>, std::size(own_caches)> is_noted{};
  for (size_t at = 0; at < is_noted.size() && journal() != nullptr; ++at) {
    if (!is_noted[at] && std::ranges::any_of(split(own_caches[at].files, ' '), is_library_loaded) &&
        !is_noted[at].exchange(true))
      journal()->note_own_cache(own_caches[at].name);
  }
}

std::string place_of_binary(std::string_view bytes) {
  static constinit std::atomic<Duration> spent;
  static auto& last_folder = *new fs::path;  // Under `state_mutex`.
  const Clock::time_point start = Clock::now();
  const Clock::time_point deadline = start + longest_search - spent.load();
  const fs::path caches = fs::path(default_store()).parent_path().parent_path();
  std::unique_lock lock(state_mutex());
  const fs::path likely = last_folder;
  lock.unlock();

  fs::path file = find_file({likely}, bytes, deadline);
  if (file.empty()) {
    std::error_code no_folder;
    std::deque<fs::path> places{caches, fs::current_path(no_folder)};
    const std::string command =
        fs::exists("/proc/self/cmdline") ? read_file("/proc/self/cmdline") : "";
    for (const std::string_view word : split(command, '\0'))
      places.push_back(fs::absolute(word, no_folder));
    file = find_file(places, bytes, deadline);
  }
  spent = spent.load() + (Clock::now() - start);
  if (file.empty()) return {};
  lock.lock();
  last_folder = file.parent_path();
  // Any other folder may hold more than a cache.
  return last_folder != caches && last_folder.native().starts_with(caches.native() + '/')
             ? last_folder
             : file;
}

}  // namespace lwstune
