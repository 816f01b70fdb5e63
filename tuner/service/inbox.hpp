#pragma once

#include "tuner/captures.hpp"

#include <functional>

namespace lwstune {

// The service's queue: the captures that running hosts leave. They are worked on where they lie and
// removed only after their result is committed, so a kill loses nothing.
class Inbox {
 public:
  using Complain = std::function<void(const std::string&)>;

  Inbox(const Settings& settings, Duration first_retry, Complain complain);

  // Cheap: it opens no store, and reads no file.
  bool has_news();
  // Stores what hosts have launched. Returns those launches that they newly found to be untunable.
  std::vector<Result> read_journals(const Store& store);
  // The heaviest captures that are due, with the builds of their programs.
  std::vector<Task> next_batch(const Store& store);

  void finish(const Task& task);
  // Returns how long it will wait, which doubles each time.
  Duration postpone(const Task& task);
  void set_aside(const fs::path& capture, const std::string& why);
  size_t damaged() const { return damaged_; }

 private:
  struct Note {
    Clock::time_point due{};
    Duration retry{};
    bool is_finished = false;
  };

  bool is_due(const fs::path& capture);

  void hold_to_limit(std::vector<Task>& tasks);

  const Settings& settings_;
  Duration first_retry_;
  Complain complain_;
  Spool spool_;
  PassFolder folder_;
  std::map<fs::path, Note> notes_;
  std::map<fs::path, uint64_t> journal_sizes_;
  size_t damaged_ = 0;
};

}  // namespace lwstune
