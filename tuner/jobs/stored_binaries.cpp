#include "tuner/jobs/stored_binaries.hpp"

#include <utility>

namespace lwstune {
namespace {

constexpr Duration binary_save_interval = std::chrono::milliseconds(200);

}  // namespace

BuildKey build_key(const Task& task) {
  return {task.result.device, task.result.config.program};
}

std::vector<std::vector<Task*>> programs_to_store(std::vector<Task>& tasks,
                                                  const LayeredStore& known,
                                                  const Settings& settings,
                                                  const std::set<BuildKey>& has_new_winner) {
  std::set<BuildKey> stored;
  for (const BinaryEntry& entry : known.binaries()) stored.emplace(entry.device, entry.program);
  std::map<BuildKey, std::vector<Task*>> programs;
  for (Task& task : tasks) {
    if (!task.launch.space) programs[build_key(task)].push_back(&task);
  }
  std::vector<std::vector<Task*>> wanted;
  for (const auto& [key, members] : programs) {
    const Task& first = *members.front();
    // A host asks for a build when it found no binary that it could use.
    const bool is_asked = members.back()->is_build() && !first.capture.empty();
    const bool is_due = is_asked || has_new_winner.contains(key) ||
                        (first.capture.empty() && !stored.contains(key));
    if (is_due && !settings.no_binaries && first.launch.program->kind == CodeKind::source &&
        !first.launch.program->linking && !is_fault(first.result.reason) &&
        first.result.reason != Reason::no_device) {
      wanted.push_back(members);
    }
  }
  return wanted;
}

void BinaryWriter::save_if_due() {
  if (Clock::now() - saved_ > binary_save_interval) save();
}

void BinaryWriter::save() {
  saved_ = Clock::now();
  if (unsaved_.empty()) return;
  Transaction transaction(store_.database());
  for (const auto& [key, binary] : std::exchange(unsaved_, {}))
    store_.put(key.first, key.second, binary);
  transaction.commit();
}

}  // namespace lwstune
