#pragma once

#include <optional>

#include "common/units.hpp"

namespace lwstune {

// Decides which launch of one configuration the library captures. Not thread-safe: its owner holds
// a lock.
class CaptureSchedule {
 public:
  // Returns whether to capture this launch. If so, every other claim fails until one of the calls
  // below.
  bool claim() {
    if (reopens_ && Clock::now() >= *reopens_) *this = {};
    if (!is_open_ || reopens_ || launches_to_pass_-- > 0) return false;
    is_open_ = false;
    return true;
  }

  // Refuses claims for `delay`, and then resets the schedule.
  void postpone(Duration delay) { reopens_ = Clock::now() + delay; }
  bool is_postponed() const { return reopens_.has_value(); }

  // The claimed launch looked like a warm-up, so a later one is captured too: the next at first,
  // then after 1, 3, 7 more, and so on. False once that has been tried often enough.
  bool retry_later() {
    if (warm_ups_ == most_warm_ups) return false;
    launches_to_pass_ = (1 << warm_ups_++) - 1;
    return is_open_ = true;
  }

 private:
  static constexpr int most_warm_ups = 10;

  std::optional<Clock::time_point> reopens_;
  bool is_open_ = true;
  int warm_ups_ = 0;
  int launches_to_pass_ = 0;
};

}  // namespace lwstune
