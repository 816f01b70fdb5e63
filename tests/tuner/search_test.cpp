#include "tuner/search/search.hpp"

#include <cmath>

#include "bench/set_aside.hpp"
#include "store/formats/recording.hpp"
#include "tests/support.hpp"
#include "tuner/search/recorded_meter.hpp"

namespace lwstune {
namespace {

// Times are in microseconds, from a function of the size and of how many launches came before.
class Synthetic : public Meter {
 public:
  explicit Synthetic(std::function<double(const Size&, size_t)> time) : time_(std::move(time)) {}
  Sample run(const Candidate& candidate) override {
    return {Status::ok, Duration(std::lround(1000 * time_(candidate.local, launches_++)))};
  }
  Status verify(const Candidate& /*candidate*/) override { return Status::ok; }
  bool is_out_of_time() const override { return launches_ >= allowance; }
  size_t allowance = SIZE_MAX;

 private:
  std::function<double(const Size&, size_t)> time_;
  size_t launches_ = 0;
};

Problem plane(DeviceType type = DeviceType::gpu) {
  DeviceFacts device = some_device();
  device.type = type;
  return make_problem(device, {{1920, 1080}}, 256, 32);
}

// Fastest at 24x9, which is no power of two.
double bowl(const Size& local, size_t /*launch*/ = 0) {
  if (local.is_null()) return 2000;
  return 1000 * (1 + 0.05 * std::pow(std::log2(static_cast<double>(local[0]) / 24), 2) +
                 0.05 * std::pow(std::log2(static_cast<double>(local[1]) / 9), 2));
}

int false_gains(const Problem& problem, const std::function<double(Random&, size_t)>& flat,
                Level level = Level::normal) {
  int gains = 0;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    Random random(seed);
    Synthetic meter([&](const Size& /*local*/, size_t launch) { return flat(random, launch); });
    gains += search(problem, meter, level, seed).reason == Reason::none ? 1 : 0;
  }
  return gains;
}

TEST(Search, AFlatLandscapeOnBusyCoresSeldomShowsAGain) {
  for (const DeviceType type : {DeviceType::cpu, DeviceType::gpu}) {
    for (const Level level : {Level::fast, Level::normal}) {
      // A launch loses a core now and then, and stays without it for a while.
      bool is_crowded = false;
      const auto busy = [&](Random& random, size_t /*launch*/) {
        if (random.unit() < (is_crowded ? 0.4 : 0.15)) is_crowded = !is_crowded;
        return 1000 * std::exp(0.08 * random.normal()) * (is_crowded ? 1.8 : 1);
      };
      EXPECT_LE(false_gains(plane(type), busy, level), 8) << name_of(type) << name_of(level);
      const auto wild = [](Random& random, size_t /*launch*/) {
        return 1000 * std::exp(0.25 * random.normal());
      };
      EXPECT_LE(false_gains(plane(type), wild, level), 8) << name_of(type) << name_of(level);
    }
  }
}

TEST(Search, ARampingClockMakesNoWinner) {
  EXPECT_EQ(false_gains(plane(), [](Random& /*random*/,
                                    size_t launch) { return 100 + 200 * std::pow(0.93, launch); }),
            0);
}

TEST(Search, TheTimersStepMakesNoWinner) {
  Synthetic meter([](const Size& local, size_t /*launch*/) { return local.is_null() ? 3 : 2; });
  EXPECT_EQ(search(plane(), meter, Level::normal, 1).reason, Reason::no_gain);
}

TEST(Search, OneOutlierMakesNoWinner) {
  for (const double outlier : {5.0, 5000.0}) {
    for (size_t when = 0; when < 30; ++when) {
      Synthetic meter(
          [&](const Size& /*local*/, size_t launch) { return launch == when ? outlier : 100.001; });
      EXPECT_EQ(search(plane(), meter, Level::normal, 1).reason, Reason::no_gain) << when;
    }
  }
}

TEST(Search, TenNoisyRunsOutOfTenLandNearTheBest) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    Synthetic meter([&](const Size& local, size_t /*launch*/) {
      return bowl(local) * std::exp(0.02 * random.normal());
    });
    EXPECT_LT(bowl(search(plane(), meter, Level::normal, seed).candidate.local), 1060);
  }
}

TEST(Search, EachLevelTriesMoreThanTheOneBefore) {
  size_t before = 0;
  for (const Level level : {Level::fast, Level::normal, Level::wide, Level::exhaustive}) {
    Synthetic meter(bowl);
    const SearchResult found = search(plane(), meter, level, 1);
    EXPECT_GT(found.landscape.timings.size(),
              std::exchange(before, found.landscape.timings.size()));
    EXPECT_NEAR(found.comparison.gain(), 2000 / bowl(found.candidate.local), 0.001);
  }
  EXPECT_EQ(before, plane().candidates.size() + 1);
  Synthetic meter(bowl);
  EXPECT_EQ(search(plane(), meter, Level::none, 1).landscape.launches(), 0);
}

TEST(Search, StartsFromHintsAndNeverRunsWhatIsBarred) {
  Problem problem = plane();
  problem.hints = {{24, 9}, {25, 10}};
  problem.barred = {{{{24, 9}}, Status::crashed}};
  Synthetic meter(bowl);
  const Landscape run = search(problem, meter, Level::fast, 1).landscape;
  EXPECT_THAT(run.find({{24, 9}})->samples, IsEmpty());
  EXPECT_EQ(run.timings.at(1).candidate.local, (Size{24, 10}));
}

TEST(Search, ACallersSizeThatAHintRulesOutIsStillTheBaseline) {
  Problem problem = plane();
  problem.is_nvidia = true;
  problem.baseline = {{2, 1}};
  problem.hints = {{32, 8}};
  Synthetic meter(
      [](const Size& local, size_t /*launch*/) { return local.items() > 2 ? 10 : 600; });
  const SearchResult found = search(problem, meter, Level::normal, 1);
  EXPECT_EQ(found.reason, Reason::none);
  EXPECT_NEAR(found.comparison.gain(), 60, 0.01);
}

// Refuses, mistimes and miscomputes at random, on a landscape that may fit the model or defy it.
class Erratic : public Meter {
 public:
  Erratic(const Problem& problem, Random& random) : problem_(problem), random_(random) {}
  Sample run(const Candidate& candidate) override {
    const Size& local = candidate.local;
    if (random_.unit() < trouble_) return {Status::refused};
    const size_t groups = problem_.global.items() / (local.is_null() ? 64 : local.items());
    const double ns = floor_ns_ + group_ns_ * static_cast<double>(groups);
    return {Status::ok, Duration(std::lround(ns * std::exp(scatter_ * random_.normal())))};
  }
  Status verify(const Candidate& candidate) override {
    if (random_.unit() < 0.3) return Status::wrong;
    verified = candidate;
    return Status::ok;
  }
  Candidate verified;

 private:
  const Problem& problem_;
  Random& random_;
  double trouble_ = 0.1 * random_.unit();
  double floor_ns_ = 20'000 * random_.unit();
  double group_ns_ = random_.unit();
  double scatter_ = std::pow(random_.unit(), 3);
};

TEST(Search, AnyHintsAndAnyDeviceEndInTheBaselineOrAVerifiedCandidate) {
  for (uint64_t seed = 0; seed < 600; ++seed) {
    Random random(seed);
    Problem problem = plane(seed % 5 == 0 ? DeviceType::cpu : DeviceType::gpu);
    problem.is_nvidia = seed % 2 == 0;
    const auto any = [&] { return problem.candidates[random.below(problem.candidates.size())]; };
    if (seed % 7 != 0) problem.baseline = any();
    for (uint64_t left = random.below(4); left > 0; --left) problem.hints.push_back(any().local);
    if (seed % 3 == 0) problem.barred = {{any(), Status::crashed}};
    Erratic meter(problem, random);
    const SearchResult found =
        search(problem, meter, static_cast<Level>(1 + random.below(3)), seed);
    EXPECT_EQ(found.candidate, found.reason == Reason::none ? meter.verified : problem.baseline)
        << seed;
  }
}

TEST(Search, OutOfTimeIsNotNothingToGain) {
  Synthetic meter([](const Size& /*local*/, size_t /*launch*/) { return 100; });
  meter.allowance = 3;
  EXPECT_EQ(search(plane(), meter, Level::normal, 1).reason, Reason::out_of_time);
}

// On kernels that the priors were not fitted to, and judged by a second recording.
double share_of_best_speed(const std::string& name, Level level) {
  const fs::path folder = source_dir / "bench/recordings";
  const RecordedTimings sampled = read_recording(folder / (name + ".json"));
  const RecordedTimings judged = read_recording(folder / (name + "-judge.json"));
  double logs = 0;
  double count = 0;
  for (size_t at = 0; at < sampled.launches.size(); ++at) {
    const RecordedLaunch& launch = sampled.launches[at];
    if (!is_set_aside(launch.kernel)) continue;
    RecordedMeter meter(launch.landscape, 1);
    const Problem problem = recorded_problem(sampled.device, launch.shape, launch.landscape);
    const Candidate pick = search(problem, meter, level, 1).candidate;
    const Landscape& judge = judged.launches[at].landscape;
    logs += std::log(ratio(judge.best_time(), median(judge.find(pick)->samples)));
    ++count;
  }
  return std::exp(logs / count);
}

TEST(Search, KeepsItsQualityOnARecordedGpu) {
  EXPECT_GT(share_of_best_speed("h100", Level::fast), 0.94);
  EXPECT_GT(share_of_best_speed("h100", Level::normal), 0.975);
  EXPECT_GT(share_of_best_speed("h100", Level::wide), 0.98);
}

// The baseline has 0.77. A CPU's recordings are noisy, so that no pick comes near 1.
TEST(Search, KeepsItsQualityOnARecordedCpu) {
  EXPECT_GT(share_of_best_speed("pocl-set-aside", Level::normal), 0.84);
}

TEST(Search, RunsAFarSlowerSizeAtMostTwice) {
  for (const DeviceType type : {DeviceType::cpu, DeviceType::gpu}) {
    Synthetic meter([](const Size& local, size_t /*launch*/) {
      return local.is_null() || local[0] >= 64 ? 5000 : 400'000;
    });
    for (const Timing& timing : search(plane(type), meter, Level::wide, 1).landscape.timings) {
      EXPECT_TRUE(timing.samples.size() <= 2 ||
                  timing.samples.back() < std::chrono::milliseconds(100))
          << timing.candidate.local.text();
    }
  }
}

}  // namespace
}  // namespace lwstune
