#include "tuner/service/inbox.hpp"

#include <algorithm>

namespace lwstune {
namespace {

// A host may still be adding sets of scalars to a capture that has just changed.
constexpr Duration settling = std::chrono::seconds(1);
// By then every host has read the result, and none will write to the capture again.
constexpr Duration afterlife = std::chrono::seconds(4);
// A capture that is still not whole belongs to a host that was killed.
constexpr Duration abandoned = std::chrono::minutes(1);
constexpr Duration longest_retry = std::chrono::minutes(30);
constexpr size_t batch_size = 8;

Duration age_of(const fs::path& path) {
  std::error_code gone;
  const fs::file_time_type time = fs::last_write_time(path, gone);
  // A clock that was set back must not hold up the queue.
  return gone ? Duration{} : std::chrono::abs(fs::file_time_type::clock::now() - time);
}

}  // namespace

Inbox::Inbox(const Settings& settings, Duration first_retry, Complain complain)
    : settings_(settings),
      first_retry_(first_retry),
      complain_(std::move(complain)),
      spool_(settings.store),
      folder_{spool_.inbox()} {
  folder_.make();
}

// Removes on the way what is done with.
bool Inbox::is_due(const fs::path& capture) {
  const auto note = notes_.find(capture);
  const Duration age = age_of(capture);
  if (age < settling || (note != notes_.end() && Clock::now() < note->second.due)) return false;
  const bool is_finished = note != notes_.end() && note->second.is_finished;
  if (!is_finished && is_whole(capture)) return true;
  if (is_finished || age > abandoned) {
    remove_folder(capture);
    spool_.sweep();
  }
  return false;
}

bool Inbox::has_news() {
  bool is_news = false;
  for (const fs::path& capture : list_folder(folder_.captures()))
    is_news = is_due(capture) || is_news;
  std::erase_if(notes_, [](const auto& note) { return !fs::exists(note.first); });

  std::map<fs::path, uint64_t> sizes;
  for (const fs::path& file : list_folder(folder_.journal())) {
    std::error_code gone;
    if (file.extension() != ".notes") continue;
    sizes[file] = fs::file_size(file, gone);
    is_news = is_news || sizes[file] != journal_sizes_[file];
  }
  journal_sizes_ = std::move(sizes);
  return is_news;
}

std::vector<Result> Inbox::read_journals(const Store& store) {
  Journal journal = Journal::read(folder_.journal());
  // What a limit kept out will come again, and would only crowd the store.
  std::erase_if(journal.launches, [&](const Result& seen) {
    return seen.outcome == Outcome::pending && !is_whole(folder_.captures() / key_of(seen));
  });
  std::vector<Result> skipped = journal.launches;
  std::erase_if(skipped, [&](const Result& seen) {
    return seen.outcome != Outcome::skipped || store.result(seen.device, seen.config_id);
  });
  record_launches(journal, folder_, store, settings_);
  Journal::drop_ended(folder_.journal(), 0);
  spool_.move_aliases_to(store);
  return skipped;
}

// Hosts check the limit each for itself, so several at once can pass it.
void Inbox::hold_to_limit(std::vector<Task>& tasks) {
  std::vector<fs::path> damaged = list_folder(spool_.damaged());
  std::ranges::sort(damaged, {}, age_of);
  for (; !damaged.empty() && spool_.size().count > settings_.capture_limit.count / 2;
       damaged.pop_back())
    remove_folder(damaged.back());
  // Only for an excess that waiting captures make: the rest of the spool goes by itself.
  const auto waiting = [&] {
    Bytes total;
    for (const Task& task : tasks) {
      for (const Memory& memory : task.launch.memory)
        total.count += memory.size.count * task.workloads.size();
    }
    return total;
  };
  while (std::min(waiting(), spool_.size()) > settings_.capture_limit) {
    const auto lightest = std::ranges::find_if(tasks, &Task::is_build) - 1;
    complain_(
        fmt::format("{}: dropped, as the spool is over --capture-limit", lightest->launch.kernel));
    remove_folder(lightest->capture);
    tasks.erase(lightest);
  }
  spool_.sweep();
}

std::vector<Task> Inbox::next_batch(const Store& store) {
  std::vector<Task> tasks;
  for (const fs::path& capture : list_folder(folder_.captures())) {
    if (!is_due(capture)) continue;
    try {
      tasks.push_back(read_capture(capture, store));
    } catch (const DamageError&) {
      throw;
    } catch (const std::exception& error) {
      set_aside(capture, error.what());
    }
  }
  std::ranges::stable_sort(tasks, std::greater(), &Task::weight);
  hold_to_limit(tasks);

  std::vector<Task> batch;
  for (Task& task : tasks) {
    const auto is_its_launch = [&](const Task& other) {
      return other.result.config.program == task.result.config.program;
    };
    if (batch.size() < batch_size || (task.is_build() && std::ranges::any_of(batch, is_its_launch)))
      batch.push_back(std::move(task));
  }
  return batch;
}

void Inbox::finish(const Task& task) {
  notes_[task.capture] = {Clock::now() + afterlife, {}, true};
}

Duration Inbox::postpone(const Task& task) {
  Note& note = notes_[task.capture];
  note.retry = std::max(first_retry_, std::min(2 * note.retry, longest_retry));
  note.due = Clock::now() + note.retry;
  return note.retry;
}

void Inbox::set_aside(const fs::path& capture, const std::string& why) {
  const fs::path place = spool_.damaged() / capture.filename();
  make_private_folders(spool_.damaged());
  remove_folder(place);
  fs::rename(capture, place);
  // Equal bytes are one file, so a damaged one must not be linked into new captures.
  for (const fs::path& file : list_folder(place)) spool_.forget_blob(file);
  ++damaged_;
  complain_(fmt::format("set aside as {}: {}", place.string(), why));
}

}  // namespace lwstune
