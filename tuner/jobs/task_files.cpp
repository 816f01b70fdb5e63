#include "tuner/jobs/task_files.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "store/database/layered_store.hpp"
#include "store/formats/json.hpp"
#include "store/formats/workload_file.hpp"
#include "tuner/transform/variants.hpp"

namespace lwstune {
namespace {

// One space can take a second to check. After this long the rest are left to the worker, which the
// budget holds.
constexpr Duration longest_check = std::chrono::seconds(3);

fs::path usage_file(fs::path workload) {
  return workload.replace_extension(".usage");
}

WorkloadRef with_usage(WorkloadRef workload) {
  if (fs::is_regular_file(usage_file(workload.file)))
    Json::parse(read_file(usage_file(workload.file), {4096})).get_to(workload.usage);
  return workload;
}

void check_space(const fs::path& file, const Launch& launch, const OnNote& on_note) {
  try {
    for (const std::string& note : Variants(launch).check()) {
      if (on_note) on_note(fmt::format("{}: {}", file.string(), note));
    }
  } catch (const Error& error) {
    fail("{}: {}", file.string(), error.what());
  }
}

}  // namespace

std::vector<Task> tasks_of_files(const std::vector<fs::path>& paths, const OnNote& on_note) {
  const Clock::time_point end_of_checks = Clock::now() + longest_check;
  std::vector<Task> tasks;
  for (const fs::path& path : paths) {
    const std::vector<fs::path> files = workload_files(path);
    if (files.empty()) fail("{} holds no workload files, whose names end in .json", path.string());
    for (const fs::path& file : files) {
      // The worker reads the file a second time, so a pipe will not do.
      if (fs::exists(file) && !fs::is_regular_file(file)) fail("{} is not a file", file.string());
      size_t index = 0;
      for (Launch& launch : read_workload(file)) {
        if (launch.space && Clock::now() < end_of_checks) check_space(file, launch, on_note);
        const WorkloadRef workload{fs::absolute(file), index++};
        Task& task = tasks.emplace_back(
            Task{{launch.captured ? with_usage(workload) : workload}, std::move(launch)});
        if (task.launch.captured) continue;
        task.result.command = digest(fs::weakly_canonical(file).native());
        task.result.arguments = digest_of_arguments(task.launch);
      }
    }
  }
  return tasks;
}

bool is_complete(const fs::path& capture) {
  return std::ranges::any_of(list_folder(capture),
                             [](const fs::path& file) { return file.extension() == ".json"; });
}

Task read_capture(const fs::path& capture, const Store& store) {
  Task task{.capture = capture};
  for (const fs::path& file : workload_files(capture)) task.workloads.push_back(with_usage({file}));
  std::ranges::stable_sort(task.workloads, std::greater(),
                           [](const WorkloadRef& workload) { return workload.usage.time; });
  if (task.workloads.empty()) fail("{} holds no workload", capture.string());
  task.launch = read_workload(task.workloads.front().file).front();
  const std::optional<Provenance>& from = task.launch.captured;
  if (!from) fail("{} is not a capture", task.workloads.front().file);
  task.result = Result::pending(from->device, task.launch.config({from->program, from->kernel}));
  if (auto stored = LayeredStore({store}).result_for(task.result.device, task.result.config))
    task.result = *stored;
  return task;
}

void write_sample_usage(const Journal& journal, const PassFolder& folder) {
  for (const auto& [name, usage] : journal.samples) {
    const fs::path workload = (folder.captures() / name) += ".json";
    if (fs::exists(workload)) write_file(usage_file(workload), dump(usage));
  }
}

void keep_capture(const Task& task, const fs::path& folder) {
  const bool is_plain = is_identifier(task.launch.kernel);
  const std::string name = fmt::format("{:.100}-{:.12}", is_plain ? task.launch.kernel : "build",
                                       digest(task.capture.filename().native()));
  // Copied under a hidden name and then renamed, so that no reader sees a partial capture.
  const fs::path copy = folder / ("." + name);
  make_private_folders(fs::absolute(folder));
  remove_folder(copy);
  fs::copy(task.capture, copy, fs::copy_options::recursive);

  remove_folder(folder / name);
  fs::rename(copy, folder / name);
}

}  // namespace lwstune
