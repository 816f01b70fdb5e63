#include "tuner/jobs/capture_room.hpp"

#include <algorithm>
#include <set>

#include "tuner/jobs/task_files.hpp"

namespace lwstune {

void make_room_for(const std::string& command, const PassFolder& folder, const Store& store,
                   const Settings& settings) {
  std::vector<Result> pending = store.results_of_command(command);
  std::erase_if(pending, [](const Result& result) {
    return result.outcome != Outcome::pending || result.is_superseded();
  });
  std::ranges::sort(pending, std::greater(),
                    [](const Result& result) { return result.usage.time; });
  PassFolder::Deferred deferred;
  std::set<std::string> own;
  std::map<std::string, uint64_t> shapes;
  Bytes bytes;
  for (const Result& result : pending) {
    own.insert(key_of(result));
    if (result.capture_bytes > settings.capture_limit || !settings.chooses(result.config.kernel))
      continue;
    uint64_t& siblings = shapes[result.config.code() + result.config.kernel];
    if (siblings >= settings.shape_limit) {
      deferred[key_of(result)] = Reason::shape_limit;
    } else if (bytes + result.capture_bytes > settings.capture_limit) {
      deferred[key_of(result)] = Reason::capture_limit;
    } else {
      ++siblings;
      bytes += result.capture_bytes;
    }
  }
  folder.defer(deferred);
  // Other commands' captures are kept for `tune --pending` only while the spool has room.
  if (Spool(settings.store).size().count <= settings.capture_limit.count / 2) return;
  for (const fs::path& capture : list_folder(folder.captures())) {
    if (!own.contains(capture.filename())) remove_folder(capture);
  }
}

}  // namespace lwstune
