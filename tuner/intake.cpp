#include "tuner/intake.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "store/workload_file.hpp"
#include "tuner/captures.hpp"
#include "tuner/variants/variants.hpp"

namespace lwstune {
namespace {

void check_space(const fs::path& file, const Launch& launch) {
  try {
    if (launch.space) Variants{launch};
  } catch (const Error& error) {
    fail("{}: {}", file.string(), error.what());
  }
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
  for (Result& seen : journal.launches) seen.command = command;
  record_launches(journal, pass, store_, settings_);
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

std::vector<Task> Intake::tasks(const std::vector<Result>* launches) {
  std::map<std::string, Usage> wanted;
  if (launches != nullptr) {
    for (const Result& result : *launches) wanted[key_of(result)] = result.usage;
  }
  std::vector<Task> found;
  for (const fs::path& capture : list_folder(folder().captures())) {
    std::optional<Task> task;
    try {
      if (is_whole(capture)) task = read_capture(capture, store_);
    } catch (const Error&) {
      // Its result stays pending, so the program's next pass captures it anew.
      remove_folder(capture);
    }
    const auto usage = wanted.find(capture.filename());
    if (!task || (launches != nullptr && !task->is_build() && usage == wanted.end())) continue;
    if (usage != wanted.end()) task->result.usage = usage->second;
    found.push_back(std::move(*task));
  }
  return found;
}

void Intake::retire(const Task& task) const {
  if (!settings_.keep.empty()) keep_capture(task, settings_.keep);
  if (!task.needs_capture()) remove_folder(task.capture);
}

}  // namespace lwstune
