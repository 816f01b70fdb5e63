#include "bench/tally.hpp"

#include <algorithm>
#include <cmath>

#include "common/text.hpp"

namespace lwstune {

namespace {

class BilledMeter : public Meter {
 public:
  BilledMeter(Meter& meter, Bill& bill) : meter_(meter), bill_(bill) {}
  Sample run(const Candidate& candidate) override {
    const Sample sample = meter_.run(candidate);
    bill_.sizes.insert(candidate.local);
    ++bill_.launches;
    bill_.device_time += sample.time;
    return sample;
  }
  Status verify(const Candidate& candidate) override { return meter_.verify(candidate); }

 private:
  Meter& meter_;
  Bill& bill_;
};

}  // namespace

Size Bill::run(const Rule& rule, const Problem& problem, Meter& meter, uint64_t seed) {
  BilledMeter billed(meter, *this);
  return rule.pick(problem, billed, seed);
}

void Tally::add(const Bill& bill, const Judgement& judgement) {
  judgements_.push_back(judgement);
  sizes_ += bill.sizes.size();
  cost_ += bill.device_time + launch_overhead * static_cast<int64_t>(bill.launches);
}

void Tally::report(benchmark::State& state) const {
  if (judgements_.empty()) return state.SkipWithError("no launches");
  const auto count = static_cast<double>(judgements_.size());
  const auto rounds = static_cast<double>(state.iterations());
  double log_gain = 0;
  double log_share = 0;
  double worst = 1;
  double under = 0;
  double slower = 0;
  for (const auto& [pick, baseline, best] : judgements_) {
    const double share = best > Duration{} ? std::min(1.0, ratio(best, pick)) : 1;
    log_gain += std::log(ratio(baseline, pick));
    log_share += std::log(share);
    worst = std::min(worst, share);
    under += share < 0.9 ? 1 : 0;
    slower += ratio(pick, baseline) > 1.03 ? 1 : 0;
  }
  state.counters["launches"] = count / rounds;
  state.counters["sizes"] = static_cast<double>(sizes_) / count;
  state.counters["cost_ms"] = ratio(cost_, std::chrono::milliseconds(1)) / rounds;
  state.counters["gain"] = std::exp(log_gain / count);
  state.counters["slower%"] = 100 * slower / count;
  if (judgements_.front().best == Duration{}) return;
  state.counters["share"] = std::exp(log_share / count);
  state.counters["under0.9%"] = 100 * under / count;
  state.counters["worst"] = worst;
}

const Landscape& twin_of(const RecordedLaunch& launch, const RecordedTimings& other) {
  for (const RecordedLaunch& twin : other.launches) {
    if (twin.kernel == launch.kernel && twin.shape == launch.shape &&
        twin.landscape.timings.size() == launch.landscape.timings.size()) {
      return twin.landscape;
    }
  }
  fail("the two recordings differ at {} {}", launch.kernel, launch.shape.global.text());
}

}  // namespace lwstune
