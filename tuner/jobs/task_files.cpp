#include "tuner/jobs/task_files.hpp"

#include <algorithm>

#include "common/opencl/program_id.hpp"
#include "common/text.hpp"
#include "store/formats/fields.hpp"
#include "store/formats/workload_file.hpp"
#include "tuner/transform/variants.hpp"

namespace lwstune {
namespace {

constexpr const char* root_name = "root";

// Copies the program's headers into the kept folder, under root/ and their absolute paths, so that
// the build options and the program id do not change.
void mirror_headers(const ProgramSpec& program, const fs::path& kept) {
  const Identity identity = identify(program);
  if (identity.files.empty()) return;
  const std::string root = kept / root_name;
  for (const fs::path& file : workload_files(kept)) {
    Json json = parse_document(read_file(file));
    json["root"] = root_name;
    write_file(file, dump(json, 2) + '\n');
  }
  make_private_folders(root + program.directory);
  for (const std::string& header : identity.files) {
    const fs::path inside = fs::path(header).relative_path().lexically_normal();
    if (*inside.begin() == "..")
      fail("cannot keep the header {}, whose path leads above /", header);
    make_private_folders(fs::path(root + header).parent_path());
    write_file(root + header, read_file(header));
  }
}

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
      // The worker reads the file a second time, so a pipe will not do.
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

bool is_complete(const fs::path& capture) {
  return std::ranges::any_of(list_folder(capture),
                             [](const fs::path& file) { return file.extension() == ".json"; });
}

Task read_capture(const fs::path& capture, const Store& store) {
  Task task{.capture = capture};
  for (const fs::path& file : workload_files(capture)) task.workloads.push_back({file});
  if (task.workloads.empty()) fail("{} holds no workload", capture.string());
  task.launch = read_workload(task.workloads.front().file).front();
  const std::optional<Provenance>& from = task.launch.captured;
  if (!from) fail("{} is not a capture", task.workloads.front().file);
  task.result = Result::pending(from->device, task.launch.config(from->program));
  if (auto stored = store.result(task.result.device, task.result.config_id)) task.result = *stored;
  return task;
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
  mirror_headers(*task.launch.program, fs::absolute(copy));
  remove_folder(folder / name);
  fs::rename(copy, folder / name);
}

}  // namespace lwstune
