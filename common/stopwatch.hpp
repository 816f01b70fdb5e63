#pragma once

#include "common/units.hpp"

namespace lwstune {

// Adds the time of its scope to a total.
class Stopwatch {
 public:
  explicit Stopwatch(Duration& total) : total_(total) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { total_ += Clock::now() - start_; }

 private:
  Duration& total_;
  Clock::time_point start_ = Clock::now();
};

template <class Task>
decltype(auto) timed(Duration& total, const Task& task) {
  const Stopwatch stopwatch(total);
  return task();
}

}  // namespace lwstune
