// Longer measurements, which judge a pick and play no part in it.
#pragma once

#include "bench/tally.hpp"
#include "tuner/measure/replay.hpp"

namespace lwstune {

// As the peers measure: on live memory, with no refills.
class BareMeter : public Meter {
 public:
  BareMeter(const MeasurementContext& measurement, const PreparedLaunch& prepared)
      : measurement_(measurement), prepared_(prepared) {}
  Sample run(const Candidate& candidate) override {
    return time_launch(measurement_, prepared_, candidate);
  }
  Status verify(const Candidate& /*candidate*/) override { return Status::ok; }

 private:
  const MeasurementContext& measurement_;
  const PreparedLaunch& prepared_;
};

// Of all the problem's sizes and its baseline.
Size best_size(Meter& meter, const Problem& problem);
Judgement judge(Meter& meter, const Size& pick, const Size& baseline,
                const std::optional<Size>& best);

// The device that LWSTUNE_DEVICE names, which is noted in the benchmark's heading.
Device chosen_device();

// The median wall time of each, over rounds in which all take a turn.
std::vector<Duration> wall_times(const std::vector<std::function<void()>>& rivals, size_t rounds);

// Each axis lowered until it divides the range.
Size lowered_to_fit(Size local, const Size& global);

}  // namespace lwstune
