#pragma once

#include "store/database/layered_store.hpp"
#include "store/spool/journal.hpp"
#include "tuner/report/time_shares.hpp"

namespace lwstune {

// What `lwstune profile` prints: a host's device time by configuration.
class ProgramProfile {
 public:
  // The journal must outlive it. The stores say what has been tuned.
  ProgramProfile(const Journal& journal, const LayeredStore& stores, Duration wall);

  std::string text() const;
  std::string json() const;

 private:
  // One configuration at one local size.
  struct Row {
    Result result;
    Size local;
    size_t launches = 0;
    Duration total{};
    Duration median{};
    Duration queued{};
    Duration submitted{};
  };

  double share(const Row& row) const { return total_ > Duration{} ? ratio(row.total, total_) : 0; }
  bool wants_tuning(const Row& row) const;

  const Journal& journal_;
  TimeShares shares_;
  std::vector<Row> rows_;  // Most device time first.
  // Configurations of which no launch has a time of its own, such as those in a command buffer.
  std::vector<Result> untimed_;
  Duration total_{};
  std::map<std::string, double> untuned_shares_;  // By kernel.
};

}  // namespace lwstune
