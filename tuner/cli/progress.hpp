#pragma once

#include "tuner/jobs/pass.hpp"

namespace lwstune {

// Shows tuning progress on stderr: a bar on a terminal, and otherwise one line for each result.
class Progress {
 public:
  explicit Progress(Duration budget);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(const PassProgress& progress);

 private:
  static constexpr Duration line_interval = std::chrono::seconds(5);

  Duration budget_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_line_ = start_ + line_interval;
  bool is_terminal_;
};

}  // namespace lwstune
