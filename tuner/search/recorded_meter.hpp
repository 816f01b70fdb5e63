#pragma once

#include <map>

#include "core/random.hpp"
#include "tuner/search/meter.hpp"

namespace lwstune {

// Answers each measurement with one of a landscape's samples, drawn by the seed.
class RecordedMeter : public Meter {
 public:
  RecordedMeter(const Landscape& landscape, uint64_t seed);

  Sample run(const Size& local) override;
  Status verify(const Size& local) override;

 private:
  std::map<Size, const Timing*> timings_;
  Random random_;
};

// Its candidates are the legal sizes that were recorded.
Problem recorded_problem(const DeviceFacts& device, const Shape& shape, const Landscape& landscape);

}  // namespace lwstune
