// Which programs' binaries a pass stores, and writing them.
#pragma once

#include <map>
#include <set>

#include "common/settings.hpp"
#include "store/database/layered_store.hpp"
#include "tuner/jobs/task.hpp"

namespace lwstune {

using BuildKey = std::pair<DeviceId, ProgramId>;
BuildKey build_key(const Task& task);

// The tasks of each program that needs a new binary.
std::vector<std::vector<Task*>> programs_to_store(std::vector<Task>& tasks,
                                                  const LayeredStore& known,
                                                  const Settings& settings,
                                                  const std::set<BuildKey>& has_new_winner);

// A commit takes as long as a binary from the driver's cache, so quick ones share it.
class BinaryWriter {
 public:
  explicit BinaryWriter(const Store& store) : store_(store) {}

  void add(const BuildKey& key, Binary binary) { unsaved_.emplace(key, std::move(binary)); }
  void save_if_due();
  void save();

 private:
  const Store& store_;
  std::map<BuildKey, Binary> unsaved_;
  Clock::time_point saved_ = Clock::now();
};

}  // namespace lwstune
