#include "tuner/captures.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "runtime/program_id.hpp"
#include "store/fields.hpp"
#include "store/store_stack.hpp"
#include "store/workload_file.hpp"

namespace lwstune {
namespace {

constexpr const char* root_name = "root";

// Under their own absolute paths, so that the options and the program's id stay as they are.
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

}  // namespace

bool is_whole(const fs::path& capture) {
  return std::ranges::any_of(list_folder(capture),
                             [](const fs::path& file) { return file.extension() == ".json"; });
}

void remove_folder(const fs::path& folder) {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
}

void record_launches(Journal& journal, const PassFolder& pass, const Store& store,
                     const Settings& settings) {
  const StoreStack known({store, Store::read(settings.shipped_store)});
  Transaction transaction(store.database());
  for (const DeviceFacts& device : journal.devices) store.put(device);
  for (Result& seen : journal.launches) {
    if (is_whole(pass.captures() / key_of(seen)) || settings.level == Level::none)
      seen.leave_alone(Reason::not_tuned_yet);
    std::optional<Result> stored = known.result(seen.device, seen.config_id);
    const bool is_superseded =
        stored && stored->outcome == Outcome::skipped && !settings.accepts(*stored);
    if (!stored || stored->outcome == Outcome::pending || is_superseded) {
      store.put(seen);
    } else {
      stored->usage = seen.usage;
      seen = std::move(*stored);
    }
  }
  transaction.commit();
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
  // Whole or not at all, since a job runner or a restart may read the folder at any moment.
  const fs::path copy = folder / ("." + name);
  make_private_folders(fs::absolute(folder));
  remove_folder(copy);
  fs::copy(task.capture, copy, fs::copy_options::recursive);
  mirror_headers(*task.launch.program, fs::absolute(copy));
  remove_folder(folder / name);
  fs::rename(copy, folder / name);
}

}  // namespace lwstune
