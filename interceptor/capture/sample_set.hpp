#pragma once

#include <list>
#include <map>
#include <string>
#include <vector>

#include "common/result.hpp"

namespace lwstune {

// One captured launch, and the launches that it stands for.
struct CapturedSample {
  std::string scalars;  // A digest of its scalar arguments.
  std::string name;     // Of its workload file.
  size_t slot = 0;      // In the journal.
  SampleUsage usage;
  bool is_on_zeros = false;
  bool is_dropped = false;
  CapturedSample* heir = nullptr;  // Once it is dropped, the sample that stands for its launches.

  uint64_t timed = 0;
  std::vector<Duration> first_times;
  std::vector<Duration> last_times;
};

// Decides which launches of one configuration are captured, so that they stand for the whole run
// although its length is not known: each set of scalars that recurs, and another launch whenever
// the count has doubled and something has changed. Not thread-safe: its owner holds a lock.
class SampleSet {
 public:
  // Whether the next launch, which has these scalars, should be captured.
  bool wants(const std::string& scalars, size_t limit);
  CapturedSample& add(CapturedSample sample);
  // Counts a launch. Returns the sample that stands for it, if there is any.
  CapturedSample* count(const std::string& scalars);
  // Returns the sample that now has the time; null if none has.
  static CapturedSample* add_time(CapturedSample& sample, bool is_exact, Duration time);

  // A sample that should make way now that `newest` has arrived; null if none should.
  CapturedSample* surplus(const CapturedSample& newest, size_t limit);
  void drop(CapturedSample& sample);

  uint64_t launches() const { return launches_; }
  const std::vector<CapturedSample*>& kept() const { return kept_; }
  CapturedSample* latest_with(const std::string& scalars) const;

 private:
  std::list<CapturedSample> all_;      // Never erased, since launches in flight point to them.
  std::vector<CapturedSample*> kept_;  // Oldest first.
  std::map<std::string, int> sightings_;
  uint64_t launches_ = 0;
};

}  // namespace lwstune
