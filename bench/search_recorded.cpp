// Our levels beside the peers' rules, on recordings: a rule samples one and is judged on the other.
//   search_recorded [SAMPLED.json JUDGE.json] [--benchmark_...]
#include <algorithm>

#include "bench/main.hpp"
#include "bench/peers.hpp"
#include "bench/tally.hpp"
#include "store/formats/recording.hpp"
#include "tuner/search/recorded_meter.hpp"

namespace lwstune {
namespace {

constexpr int seeds = 20;

Judgement judge(const RecordedTimings& recording, const RecordedLaunch& launch, const Size& pick) {
  const Landscape& landscape = twin_of(launch, recording);
  return {median(landscape.find({pick})->samples),
          median(landscape.find({launch.shape.baseline})->samples), landscape.best_time()};
}

void compare(benchmark::State& state, const Rule& rule, bool set_aside,
             const RecordedTimings& sampled, const RecordedTimings& judged) {
  Tally tally;
  Random random(1);
  while (state.KeepRunning()) {
    for (const RecordedLaunch& launch : sampled.launches) {
      if (is_set_aside(launch.kernel) != set_aside) continue;
      RecordedMeter meter(launch.landscape, random.next());
      Bill bill;
      const Size pick =
          bill.run(rule, recorded_problem(sampled.device, launch.shape, launch.landscape), meter,
                   random.next());
      tally.add(bill, judge(judged, launch, pick));
    }
  }
  tally.report(state);
}

}  // namespace

void add_benchmarks(const std::vector<std::string>& operands) {
  const fs::path own = fs::path(LWSTUNE_SOURCE_DIR) / "bench/recordings";
  static const RecordedTimings sampled =
      read_recording(operands.empty() ? own / "h100.json" : fs::path(operands.front()));
  static const RecordedTimings judged =
      read_recording(operands.empty() ? own / "h100-judge.json" : fs::path(operands.back()));
  benchmark::AddCustomContext("device", sampled.device.name);
  for (const bool set_aside : {true, false}) {
    const auto belongs = [&](const RecordedLaunch& launch) {
      return is_set_aside(launch.kernel) == set_aside;
    };
    if (std::ranges::none_of(sampled.launches, belongs)) continue;
    for (const Rule& rule : rules()) {
      add(fmt::format("{}/{}", set_aside ? "set-aside" : "others", rule.name),
          [&rule, set_aside](benchmark::State& state) {
            compare(state, rule, set_aside, sampled, judged);
          })
          ->Iterations(seeds)
          ->Unit(benchmark::kMillisecond);
    }
  }
}

}  // namespace lwstune
