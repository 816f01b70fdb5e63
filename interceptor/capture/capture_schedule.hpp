#pragma once

#include <optional>
#include <set>
#include <string>
#include "common/units.hpp"

namespace lwstune {

// Decides which launches of one configuration are captured: the first with each set of scalar
// arguments, up to a limit. Not thread-safe: its owner holds a lock.
class CaptureSchedule {
 public:
  // Whether `claim` can succeed. Cheap, so ask before hashing a launch's scalar arguments.
  bool is_open() {
    if (reopens_ && Clock::now() >= *reopens_) *this = {};
    return is_open_ && !reopens_;
  }
  // Returns whether to capture this launch. If so, every other claim fails until `finish`.
  bool claim(const std::string& scalars) {
    if (!is_open()) return false;
    if (launches_to_pass_ > 0 && claimed_.empty()) {
      --launches_to_pass_;
      return false;
    }
    if (!claimed_.insert(scalars).second) return false;
    is_open_ = false;
    return true;
  }
  bool is_first_claim() const { return claimed_.size() == 1; }
  // Allows claims again, unless `most_sets` sets of scalars have been claimed.
  void finish(size_t most_sets) { is_open_ = claimed_.size() < most_sets; }
  // Undoes the claim of a launch that failed to enqueue, so that the next one is captured instead.
  // Returns false once the retries are used up.
  bool retract(const std::string& scalars) {
    if (retries_ == 0) return false;
    --retries_;
    claimed_.erase(scalars);
    return is_open_ = true;
  }
  // Refuses claims for `delay`, and then resets the schedule.
  void postpone(Duration delay) { reopens_ = Clock::now() + delay; }
  // The claimed launch looked like a warm-up, so a later one is captured too: the next at first,
  // then after 1, 3, 7 more, and so on. False once that has been tried often enough.
  bool retry_later(const std::string& scalars) {
    if (warm_ups_ == most_warm_ups) return false;
    launches_to_pass_ = (1 << warm_ups_++) - 1;
    claimed_.erase(scalars);
    return is_open_ = true;
  }

  bool is_postponed() const { return reopens_.has_value(); }

 private:
  static constexpr int most_warm_ups = 10;

  std::set<std::string> claimed_;
  std::optional<Clock::time_point> reopens_;
  bool is_open_ = true;
  int retries_ = 3;
  int warm_ups_ = 0;
  int launches_to_pass_ = 0;
};

}  // namespace lwstune
