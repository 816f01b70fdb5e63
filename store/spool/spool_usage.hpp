#pragma once

#include <atomic>

#include "store/spool/spool.hpp"

namespace lwstune {

// The spool's size, for a host that asks at every capture. Adding up its files each time would be
// quadratic, so that is done for at most a twentieth of the time. In between the host's own writes
// are added, and those of other processes are missed.
class SpoolUsage {
 public:
  explicit SpoolUsage(Spool spool) : spool_(std::move(spool)) {}

  Bytes estimate() {
    const Clock::time_point start = Clock::now();
    if (start >= next_count_.load()) {
      bytes_ = spool_.size().count;
      next_count_ = start + 20 * (Clock::now() - start);
    }
    return {bytes_};
  }

  void recount() { next_count_ = Clock::time_point{}; }
  void add(Bytes written) { bytes_ += written.count; }

 private:
  Spool spool_;
  std::atomic<uint64_t> bytes_ = 0;
  std::atomic<Clock::time_point> next_count_{};
};

}  // namespace lwstune
