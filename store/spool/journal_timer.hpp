#pragma once

#include "store/spool/journal.hpp"

namespace lwstune {

// Adds the time of its scope to a counter of a journal, which may be null. A scope within another
// on the same thread adds nothing, so that no time is counted twice.
template <Counter Total>
class JournalTimer {
 public:
  explicit JournalTimer(JournalWriter* journal) : journal_(journal) { ++depth(); }
  JournalTimer(const JournalTimer&) = delete;
  JournalTimer& operator=(const JournalTimer&) = delete;
  ~JournalTimer() {
    if (--depth() == 0 && journal_ != nullptr) journal_->count(Total, Clock::now() - start_);
  }

 private:
  static int& depth() {
    thread_local int scopes = 0;
    return scopes;
  }

  JournalWriter* journal_;
  Clock::time_point start_ = Clock::now();
};

using BuildTimer = JournalTimer<Counter::build_ns>;
using CaptureTimer = JournalTimer<Counter::capture_ns>;
using TransferTimer = JournalTimer<Counter::transfer_ns>;

}  // namespace lwstune
