#pragma once

#include "tuner/pass.hpp"

namespace lwstune {

// A bar with the time left on a terminal, and a line for each result elsewhere. On stderr.
class Progress {
 public:
  explicit Progress(Duration budget);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(const PassProgress& progress);

 private:
  Duration budget_;
  Clock::time_point start_ = Clock::now();
  bool is_terminal_;
};

}  // namespace lwstune
