#pragma once

#include <map>

#include "common/random.hpp"
#include "tuner/search/meter.hpp"

namespace lwstune {

// A meter without a device: each run returns one of the candidate's recorded samples, at random.
class RecordedMeter : public Meter {
 public:
  RecordedMeter(const Landscape& landscape, uint64_t seed);

  Sample run(const Candidate& candidate) override;
  Status verify(const Candidate& candidate) override;

 private:
  std::map<Candidate, const Timing*> timings_;
  Random random_;
};

// A problem whose candidates are those in the recording with a legal local work size.
Problem recorded_problem(const DeviceFacts& device, const Shape& shape, const Landscape& landscape);

}  // namespace lwstune
