#include "tuner/jobs/capture_queue.hpp"

#include <algorithm>
#include <set>

#include "store/database/layered_store.hpp"
#include "store/database/records.hpp"
#include "store/database/supersede.hpp"
#include "tuner/jobs/size_rules.hpp"

namespace lwstune {
namespace {

// A running host may still be adding sets of scalars to a capture that has just changed.
constexpr Duration settling_time = std::chrono::seconds(1);
// A finished capture is kept this long, until every running host has read the result and stopped
// writing to the capture.
constexpr Duration removal_delay = std::chrono::seconds(4);
// A capture that is still incomplete after this long belongs to a host that was killed.
constexpr Duration longest_write = std::chrono::minutes(1);
constexpr Duration longest_retry = std::chrono::minutes(30);

Duration age_of(const fs::path& path) {
  std::error_code gone;
  const fs::file_time_type time = fs::last_write_time(path, gone);
  // A clock that was set back must not hold up the queue.
  return gone ? Duration{} : std::chrono::abs(fs::file_time_type::clock::now() - time);
}

// The store lists this multiple of --shape-limit of a kernel's launches that are left for later.
constexpr uint64_t listed_per_captured = 8;

std::vector<Result> settled_rules(const Journal& journal, const LayeredStore& known,
                                  const Settings& settings) {
  std::vector<Result> rules;
  if (settings.retune || settings.no_predict) return rules;
  std::set<std::tuple<DeviceId, std::string, std::string>> kernels;
  for (const Result& seen : journal.launches) {
    if (seen.outcome != Outcome::pending || seen.reason == Reason::not_captured ||
        !kernels.emplace(seen.device, seen.config.code(), seen.config.kernel).second)
      continue;
    std::ranges::copy_if(
        known.rules_for(seen.device, seen.config), std::back_inserter(rules),
        [&](const Result& rule) { return settings.accepts(rule, rule.config.kernel); });
  }
  return rules;
}

void store_launches(Journal& journal, const PassFolder& folder, const Store& store,
                    const Settings& settings,
                    const std::function<void(const Result&)>& on_skipped) {
  const LayeredStore known = LayeredStore::over_shipped(store, settings);
  std::vector<const Result*> skipped;
  Transaction transaction(store.database());
  for (const DeviceFacts& device : journal.devices) {
    store.put(device);
    for (const std::string& name :
         settings.no_binaries ? std::set<std::string>{} : journal.own_caches)
      put_record(store, {device.id, RecordKind::own_cache, name});
  }
  if (!journal.launches.empty() && !journal.launches.front().command.empty())
    supersede(store, journal.launches.front().command, journal.launches);
  for (Result& seen : journal.launches) {
    if (seen.reason == Reason::own_tuning) {
      remove_folder(folder.captures() / key_of(seen));
    } else if (is_complete(folder.captures() / key_of(seen)) || settings.level == Level::none) {
      seen.keep_baseline(Reason::not_tuned_yet);
    }
  }
  fold_into_rules(journal.launches, settled_rules(journal, known, settings));
  std::ranges::stable_sort(journal.launches, std::greater(),
                           [](const Result& seen) { return seen.usage.time; });
  std::map<std::pair<std::string, std::string>, uint64_t> left;
  for (Result& seen : journal.launches) {
    if (seen.config.is_rule()) continue;
    std::optional<Result> stored = known.result_for(seen.device, seen.config);
    const bool is_skipped = seen.outcome == Outcome::skipped;
    // An outdated winner is replaced if the current checks skip its launch.
    if (!stored || stored->outcome == Outcome::pending || (is_skipped && stored->is_outdated()) ||
        (stored->outcome == Outcome::skipped && !settings.accepts(*stored, seen.config.kernel) &&
         seen.reason != Reason::not_chosen)) {
      if (seen.reason == Reason::shape_limit &&
          left[{seen.config.code(), seen.config.kernel}]++ / listed_per_captured >=
              settings.shape_limit)
        continue;
      if (!stored || stored->reason != Reason::own_tuning || seen.reason != Reason::own_tuning)
        store.put(seen);
      if (is_skipped) skipped.push_back(&seen);
    } else {
      // An earlier run may have taken its sizes from a cache of its own, and made no sweep.
      if (seen.sweep_launches > stored->sweep_launches &&
          store.result(seen.device, seen.config_id)) {
        stored->sweep_launches = seen.sweep_launches;
        store.put(*stored);
      }
      stored->set_usage(seen.usage);
      seen = std::move(*stored);
    }
  }
  transaction.commit();
  for (const Result* result : skipped) {
    if (on_skipped) on_skipped(*result);
  }
}

}  // namespace

CaptureQueue::CaptureQueue(const Settings& settings, const Store& store)
    : settings_(settings),
      spool_(settings.store),
      lock_(PassLock::create(spool_)),
      folder_(lock_->folder()) {
  if (!settings.keep.empty()) make_private_folders(fs::absolute(settings.keep));
  for (const PassLock& abandoned : PassLock::abandoned(spool_)) adopt(abandoned.folder(), store);
  spool_.move_aliases_to(store);
}

CaptureQueue::CaptureQueue(const Settings& settings, Duration first_retry, Complain complain)
    : settings_(settings),
      spool_(settings.store),
      folder_{spool_.inbox()},
      first_retry_(first_retry),
      complain_(std::move(complain)) {
  folder_.make();
}

CaptureQueue::~CaptureQueue() {
  if (are_hosts_waiting_) spool_.sweep();
  if (has_running_hosts()) return;
  try {
    for (const fs::path& capture : list_folder(folder_.captures())) {
      if (!is_complete(capture)) remove_folder(capture);
    }
    if (list_folder(folder_.captures()).empty()) remove_folder(folder_.path);
    spool_.sweep();
  } catch (const std::exception&) {
    return;  // The next pass tidies up.
  }
}

void CaptureQueue::adopt(const PassFolder& abandoned, const Store& store) {
  Journal journal = Journal::read(abandoned.journal());
  write_sample_usage(journal, abandoned);
  store_launches(journal, abandoned, store, settings_, {});
  for (const fs::path& capture : list_folder(abandoned.captures())) {
    std::error_code is_duplicate;
    if (is_complete(capture))
      fs::rename(capture, folder_.captures() / capture.filename(), is_duplicate);
  }
  remove_folder(abandoned.path);
}

// Whether the capture is ready to be tuned. Also removes one that is finished or was abandoned.
bool CaptureQueue::is_due(const fs::path& capture) {
  Entry& entry = entries_[capture];
  if (Clock::now() < entry.due) return false;
  if (entry.summary && !entry.is_finished) return true;
  const Duration age = age_of(capture);
  if (has_running_hosts() && !are_hosts_waiting_ && age < settling_time) return false;
  if (!entry.is_finished && is_complete(capture)) {
    // `read_journals` ignored its launch while the capture was incomplete, so read them again.
    has_unread_journals_ = has_unread_journals_ || !usage_.contains(capture.filename());
    return true;
  }
  if (entry.is_finished || age > longest_write) remove_folder(capture);
  return false;
}

bool CaptureQueue::has_work_due() {
  const std::vector<fs::path> captures = list_folder(folder_.captures());
  const auto is_gone = [&](const auto& entry) {
    return !std::ranges::binary_search(captures, entry.first);
  };
  if (std::erase_if(entries_, is_gone) > 0) spool_.sweep();
  const bool has_due =
      std::ranges::count_if(captures, [&](const fs::path& capture) { return is_due(capture); }) > 0;

  std::map<fs::path, uint64_t> sizes;
  for (const fs::path& file : list_folder(folder_.journal())) {
    std::error_code gone;
    if (file.extension() != ".notes") continue;
    sizes[file] = fs::file_size(file, gone);
    has_unread_journals_ = has_unread_journals_ || sizes[file] != journal_sizes_[file];
  }
  journal_sizes_ = std::move(sizes);
  return has_due || has_unread_journals_;
}

Journal CaptureQueue::read_journals(const Store& store, const std::string& command,
                                    const std::function<void(const Result&)>& on_skipped) {
  if (!has_unread_journals_) return {};
  spool_.move_aliases_to(store);
  Journal journal = Journal::read(folder_.journal());
  // Drop pending launches without a capture: a running host will report them again, and until then
  // they would only crowd the store.
  std::erase_if(journal.launches, [&](const Result& seen) {
    return has_running_hosts() && seen.outcome == Outcome::pending &&
           !is_complete(folder_.captures() / key_of(seen));
  });
  usage_.clear();
  for (Result& seen : journal.launches) {
    seen.command = command;
    usage_[key_of(seen)] = seen.usage;
  }
  if (!has_running_hosts() || are_hosts_waiting_) write_sample_usage(journal, folder_);
  store_launches(journal, folder_, store, settings_, on_skipped);
  if (has_running_hosts()) {
    Journal::drop_ended(folder_.journal(), 0);
  } else {
    for (const fs::path& file : list_folder(folder_.journal())) remove_folder(file);
  }
  has_unread_journals_ = false;
  return journal;
}

std::optional<Task> CaptureQueue::read(const fs::path& capture, const Store& store) {
  try {
    Task task = read_capture(capture, store);
    if (const auto usage = usage_.find(capture.filename()); usage != usage_.end())
      task.result.usage = usage->second;
    return task;
  } catch (const DamageError&) {
    throw;  // That is the store's damage, not the capture's.
  } catch (const std::exception& error) {
    set_aside(capture, error.what());
    return std::nullopt;
  }
}

// Each host checks --capture-limit on its own, so several together can exceed it. This removes old
// damaged captures, and then the waiting ones of least weight.
void CaptureQueue::hold_to_limit(Ranking& ranking) {
  const Bytes limit = settings_.capture_limit;
  std::vector<fs::path> damaged = list_folder(spool_.damaged());
  std::error_code gone;
  std::ranges::sort(damaged, std::greater(),
                    [&](const fs::path& path) { return fs::last_write_time(path, gone); });
  for (; !damaged.empty() && spool_.size().count > limit.count / 2; damaged.pop_back())
    remove_folder(damaged.back());

  // Drop waiting captures only if they alone exceed the limit: the rest of the spool is temporary.
  Bytes waiting;
  for (const auto& [capture, summary] : ranking) waiting += summary.size;
  for (size_t at = ranking.size(); at-- > 0 && waiting > limit && spool_.size() > limit;) {
    const auto& [capture, summary] = ranking[at];
    if (summary.kernel.empty()) continue;
    complain_(fmt::format("{}: dropped, as the spool is over --capture-limit", summary.kernel));
    remove_folder(capture);
    waiting.count -= summary.size.count;
    ranking.erase(ranking.begin() + static_cast<ptrdiff_t>(at));
    spool_.sweep();
  }
}

std::vector<Task> CaptureQueue::take(const Store& store, size_t most,
                                     const std::vector<Result>* only) {
  std::set<std::string> wanted;
  for (size_t at = 0; only != nullptr && at < only->size(); ++at)
    wanted.insert(key_of((*only)[at]));

  Ranking ranking;
  for (const fs::path& capture : list_folder(folder_.captures())) {
    if (!is_due(capture)) continue;
    std::optional<Summary>& summary = entries_[capture].summary;
    if (const std::optional<Task> task = summary ? std::nullopt : read(capture, store)) {
      summary = {task->weight(), task->result.config.program, task->launch.kernel,
                 size_of(*task->launch.program)};
      for (const Memory& memory : task->launch.memory)
        summary->size.count += memory.size.count * task->workloads.size();
    }
    if (summary &&
        (only == nullptr || summary->kernel.empty() || wanted.contains(capture.filename())))
      ranking.emplace_back(capture, *summary);
  }
  std::ranges::stable_sort(ranking, std::greater(),
                           [](const auto& entry) { return entry.second.weight; });
  if (has_running_hosts()) hold_to_limit(ranking);

  std::vector<Task> tasks;
  std::set<ProgramId> programs;
  for (const auto& [capture, summary] : ranking) {
    if (tasks.size() >= most && !(summary.kernel.empty() && programs.contains(summary.program)))
      continue;
    programs.insert(summary.program);
    if (std::optional<Task> task = read(capture, store)) tasks.push_back(std::move(*task));
  }
  return tasks;
}

void CaptureQueue::finish(const Task& task) {
  if (!settings_.keep.empty()) keep_capture(task, settings_.keep);
  if (has_running_hosts() && !are_hosts_waiting_) {
    entries_[task.capture] = {.due = Clock::now() + removal_delay, .is_finished = true};
  } else if (!task.needs_capture()) {
    remove_folder(task.capture);
  }
}

Duration CaptureQueue::postpone(const Task& task) {
  Entry& entry = entries_[task.capture];
  entry.retry = std::max(first_retry_, std::min(2 * entry.retry, longest_retry));
  entry.due = Clock::now() + entry.retry;
  return entry.retry;
}

void CaptureQueue::set_aside(const fs::path& capture, const std::string& why) {
  entries_[capture] = {};
  ++damaged_;
  // Captures share files of equal content, so keep a damaged file from being linked into new ones.
  for (const fs::path& file : list_folder(capture)) spool_.forget_blob(file);
  // Only the service keeps a damaged capture, since only it reports them and removes them later.
  if (!has_running_hosts()) return remove_folder(capture);
  const fs::path place = spool_.damaged() / capture.filename();
  make_private_folders(spool_.damaged());
  remove_folder(place);
  std::error_code gone;
  fs::rename(capture, place, gone);
  complain_(fmt::format("set aside as {}: {}", place.string(), why));
}

}  // namespace lwstune
