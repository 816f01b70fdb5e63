#pragma once

#include <vector>

#include "core/settings.hpp"
#include "store/journal.hpp"
#include "store/spool.hpp"
#include "tuner/task.hpp"

namespace lwstune {

// Reads every file first, so that a fault in one is reported before anything is tuned.
std::vector<Task> tasks_of_files(const std::vector<fs::path>& paths);

// A pass's side of the spool: it takes over what earlier passes left, gives hosts a place to write,
// and turns what they wrote into pending results and tasks.
class Intake {
 public:
  Intake(const Store& store, const Settings& settings);
  Intake(const Intake&) = delete;
  Intake& operator=(const Intake&) = delete;
  // Leaves only the captures that a later pass can use.
  ~Intake();

  const PassFolder& folder() const { return lock_.folder(); }

  // Before a command runs: sees to it that the heaviest of what it launched last time will fit.
  void make_room_for(const std::string& command);
  // After it has run: stores what it launched as pending or skipped, unless more is known.
  Journal take_in(const std::string& command);

  // The captures of these launches and of all builds, or with null every capture.
  std::vector<Task> tasks(const std::vector<Result>* launches);
  // Copies a task's capture to --keep if that was given, and removes it unless it is still needed.
  void retire(const Task& task) const;

 private:
  void adopt(const PassFolder& abandoned);
  Journal record(const PassFolder& pass, const std::string& command) const;

  const Store& store_;
  const Settings& settings_;
  Spool spool_;
  PassLock lock_;
};

}  // namespace lwstune
