#pragma once

#include <functional>
#include <map>

#include "common/settings.hpp"
#include "store/spool/journal.hpp"
#include "tuner/jobs/task_files.hpp"

namespace lwstune {

// The captured launches that wait to be tuned, in a spool folder that hosts write to. A capture is
// removed only after its result is committed, so killing the tuner loses nothing.
class CaptureQueue {
 public:
  using Complain = std::function<void(const std::string&)>;

  // For a pass, which reads the queue after its hosts have ended. It makes a new folder, and moves
  // in the captures that earlier passes left.
  CaptureQueue(const Settings& settings, const Store& store);
  // For the service, whose hosts keep writing to the spool's inbox.
  CaptureQueue(const Settings& settings, Duration first_retry, Complain complain);
  CaptureQueue(const CaptureQueue&) = delete;
  CaptureQueue& operator=(const CaptureQueue&) = delete;
  // For a pass, removes incomplete captures, and the folder too if none is left.
  ~CaptureQueue();

  const PassFolder& folder() const { return folder_; }

  // For hosts that are waiting for the results, and so write nothing meanwhile.
  void hurry() { are_hosts_waiting_ = true; }

  // Whether a capture is due or a journal has grown. It opens no store, and reads no file.
  bool has_work_due();

  // Stores the launches in the hosts' journals as pending or skipped, unless the store has a result
  // that still holds, and returns them with their results. `on_skipped` is called for each one that
  // is newly stored as skipped.
  Journal read_journals(const Store& store, const std::string& command = {},
                        const std::function<void(const Result&)>& on_skipped = {});

  // Tasks for the `most` due captures of greatest weight, and for the builds of their programs.
  // With `only`, the captures of other launches are passed over.
  std::vector<Task> take(const Store& store, size_t most = SIZE_MAX,
                         const std::vector<Result>* only = nullptr);

  // Copies the capture to --keep if that was given, and removes it unless it is still needed.
  void finish(const Task& task);
  // Delays the task's capture and returns the delay, which doubles each time up to a limit.
  Duration postpone(const Task& task);
  // Takes a damaged capture off the queue. Its result stays pending, so hosts capture it again.
  void set_aside(const fs::path& capture, const std::string& why);
  size_t damaged() const { return damaged_; }

 private:
  // Enough to rank a capture without reading it again.
  struct Summary {
    Task::Weight weight;
    ProgramId program;
    std::string kernel;
    Bytes size;
  };

  struct Entry {
    std::optional<Summary> summary;
    Clock::time_point due{};
    Duration retry{};
    bool is_finished = false;
  };

  using Ranking = std::vector<std::pair<fs::path, Summary>>;

  bool has_running_hosts() const { return !lock_; }
  void adopt(const PassFolder& abandoned, const Store& store);
  bool is_due(const fs::path& capture);
  std::optional<Task> read(const fs::path& capture, const Store& store);
  void hold_to_limit(Ranking& ranking);

  const Settings& settings_;
  Spool spool_;
  std::optional<PassLock> lock_;
  PassFolder folder_;
  Duration first_retry_{};
  Complain complain_;
  std::map<fs::path, Entry> entries_;
  std::map<std::string, Usage> usage_;  // By key, from the journals.
  std::map<fs::path, uint64_t> journal_sizes_;
  bool has_unread_journals_ = true;
  bool are_hosts_waiting_ = false;
  size_t damaged_ = 0;
};

}  // namespace lwstune
