#pragma once

#include <benchmark/benchmark.h>

#include <set>
#include <string_view>
#include <vector>

#include "bench/peers.hpp"
#include "bench/set_aside.hpp"
#include "store/formats/recording.hpp"

namespace lwstune {

// What a rule has spent on one launch.
struct Bill {
  std::set<Size> sizes;
  size_t launches = 0;
  Duration device_time{};

  // Lets a rule pick, and notes every sample that it takes.
  Size run(const Rule& rule, const Problem& problem, Meter& meter, uint64_t seed);
};

// One pick, by a measurement that played no part in it.
struct Judgement {
  Duration pick{};
  Duration baseline{};
  Duration best{};  // Zero where the best size is not known.
};

// A rule's picks and bills, as a benchmark's counters.
class Tally {
 public:
  void add(const Bill& bill, const Judgement& judgement);
  void report(benchmark::State& state) const;

 private:
  std::vector<Judgement> judgements_;
  size_t sizes_ = 0;
  Duration cost_{};
};

// The same launch in another recording.
const Landscape& twin_of(const RecordedLaunch& launch, const RecordedTimings& other);

}  // namespace lwstune
