#include "tuner/intake.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "store/store_stack.hpp"
#include "store/workload_file.hpp"
#include "tuner/variants/variants.hpp"

namespace lwstune {
namespace {

std::string key_of(const Result& result) {
  return PassFolder::key(result.device, result.config_id.text);
}

void remove_folder(const fs::path& folder) {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
}

void check_space(const fs::path& file, const Launch& launch) {
  try {
    if (launch.space) Variants{launch};
  } catch (const Error& error) {
    fail("{}: {}", file.string(), error.what());
  }
}

bool is_whole(const fs::path& capture) {
  return fs::is_directory(capture) && !workload_files(capture).empty();
}

}  // namespace

std::vector<Task> tasks_of_files(const std::vector<fs::path>& paths) {
  std::vector<Task> tasks;
  for (const fs::path& path : paths) {
    const std::vector<fs::path> files = workload_files(path);
    if (files.empty()) fail("{} holds no workload files, whose names end in .json", path.string());
    for (const fs::path& file : files) {
      // The worker reads it again.
      if (fs::exists(file) && !fs::is_regular_file(file)) fail("{} is not a file", file.string());
      size_t index = 0;
      for (Launch& launch : read_workload(file)) {
        check_space(file, launch);
        tasks.push_back({{{fs::absolute(file), index++}}, std::move(launch)});
      }
    }
  }
  return tasks;
}

Intake::Intake(const Store& store, const Settings& settings)
    : store_(store), settings_(settings), spool_(settings.store), lock_(PassLock::create(spool_)) {
  if (!settings.keep.empty()) make_private_folders(fs::absolute(settings.keep));
  for (const PassLock& abandoned : PassLock::abandoned(spool_)) adopt(abandoned.folder());
  spool_.move_aliases_to(store_);
}

Intake::~Intake() {
  try {
    for (const fs::path& capture : list_folder(folder().captures())) {
      if (!is_whole(capture)) remove_folder(capture);
    }
    if (list_folder(folder().captures()).empty()) remove_folder(folder().path);
    spool_.sweep();
  } catch (const std::exception&) {
    return;  // The next pass tidies up.
  }
}

void Intake::adopt(const PassFolder& abandoned) {
  record(abandoned, "");
  for (const fs::path& capture : list_folder(abandoned.captures())) {
    std::error_code is_duplicate;
    if (is_whole(capture))
      fs::rename(capture, folder().captures() / capture.filename(), is_duplicate);
  }
  remove_folder(abandoned.path);
}

Journal Intake::record(const PassFolder& pass, const std::string& command) const {
  Journal journal = Journal::read(pass.journal());
  const StoreStack known({store_, Store::read(settings_.shipped_store)});
  Transaction transaction(store_.database());
  for (const DeviceFacts& device : journal.devices) store_.put(device);
  for (Result& seen : journal.launches) {
    seen.command = command;
    if (is_whole(pass.captures() / key_of(seen)) || settings_.level == Level::none) {
      seen.leave_alone(Reason::not_tuned_yet);
    }
    std::optional<Result> stored = known.result(seen.device, seen.config_id);
    const bool is_superseded =
        stored && stored->outcome == Outcome::skipped && !settings_.accepts(*stored);
    if (!stored || stored->outcome == Outcome::pending || is_superseded) {
      store_.put(seen);
    } else {
      stored->usage = seen.usage;
      seen = std::move(*stored);
    }
  }
  transaction.commit();
  for (const fs::path& file : list_folder(pass.journal())) remove_folder(file);
  return journal;
}

void Intake::make_room_for(const std::string& command) {
  std::vector<Result> pending = store_.pending_of_command(command);
  std::ranges::sort(pending, std::greater(),
                    [](const Result& result) { return result.usage.time; });
  PassFolder::Deferred deferred;
  std::set<std::string> own;
  std::map<std::string, uint64_t> shapes;
  Bytes bytes;
  for (const Result& result : pending) {
    own.insert(key_of(result));
    if (result.capture_bytes > settings_.capture_limit) continue;
    uint64_t& siblings = shapes[result.config.program.text + result.config.kernel];
    if (siblings >= settings_.shape_limit) {
      deferred[key_of(result)] = Reason::shape_limit;
    } else if (bytes + result.capture_bytes > settings_.capture_limit) {
      deferred[key_of(result)] = Reason::capture_limit;
    } else {
      ++siblings;
      bytes += result.capture_bytes;
    }
  }
  folder().defer(deferred);
  // What other commands left is kept for `tune --pending` only while it is not in the way.
  if (spool_.size().count <= settings_.capture_limit.count / 2) return;
  for (const fs::path& capture : list_folder(folder().captures())) {
    if (!own.contains(capture.filename())) remove_folder(capture);
  }
}

Journal Intake::take_in(const std::string& command) {
  spool_.move_aliases_to(store_);
  return record(folder(), command);
}

std::optional<Task> Intake::task_of(const fs::path& capture) const {
  Task task{.capture = capture};
  for (const fs::path& file : workload_files(capture)) task.workloads.push_back({file});
  if (task.workloads.empty()) return std::nullopt;
  try {
    task.launch = read_workload(task.workloads.front().file).front();
  } catch (const Error&) {
    remove_folder(
        capture);  // Its result stays pending, so the program's next pass captures it anew.
    return std::nullopt;
  }
  const std::optional<Provenance>& from = task.launch.captured;
  if (!from) return std::nullopt;
  task.result = Result::pending(from->device, task.launch.config(from->program));
  if (auto stored = store_.result(task.result.device, task.result.config_id)) task.result = *stored;
  return task;
}

std::vector<Task> Intake::tasks(const std::vector<Result>* launches) {
  std::map<std::string, Usage> wanted;
  if (launches != nullptr) {
    for (const Result& result : *launches) wanted[key_of(result)] = result.usage;
  }
  std::vector<Task> found;
  for (const fs::path& capture : list_folder(folder().captures())) {
    std::optional<Task> task = task_of(capture);
    const auto usage = wanted.find(capture.filename());
    if (!task || (launches != nullptr && !task->is_build() && usage == wanted.end())) continue;
    if (usage != wanted.end()) task->result.usage = usage->second;
    found.push_back(std::move(*task));
  }
  return found;
}

void Intake::retire(const Task& task) const {
  if (!settings_.keep.empty()) {
    const std::string name =
        fmt::format("{}-{:.12}", task.is_build() ? "build" : task.launch.kernel,
                    digest(task.capture.filename().native()));
    fs::copy(task.capture, fs::path(settings_.keep) / name,
             fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  }
  const Reason reason = task.result.reason;
  const bool is_unfinished =
      reason == Reason::out_of_time || reason == Reason::not_tuned_yet ||
      (task.result.outcome == Outcome::tuned && task.result.level == Level::none);
  if (!is_unfinished) remove_folder(task.capture);
}

}  // namespace lwstune
