// Our levels beside the peers' rules, on a device. The time shown is a rule's wall time for all
// launches, ours with its copies and output checks; builds, loading and judging are left out.
//   [LWSTUNE_DEVICE=...] search_live [WORKLOADS] [--benchmark_...]
#include <algorithm>

#include "bench/main.hpp"
#include "bench/peers.hpp"
#include "bench/tally.hpp"
#include "core/settings.hpp"
#include "runtime/build.hpp"
#include "store/workload_file.hpp"
#include "tuner/installation.hpp"
#include "tuner/measure/replay.hpp"

namespace lwstune {
namespace {

constexpr int judging_rounds = 41;
constexpr size_t judged_leaders = 16;

struct Case {
  Launch launch;
  Handle<cl_program> program;
  std::optional<Size> best;
};

// As the peers measure: on live memory, with no refills.
class BareMeter : public Meter {
 public:
  BareMeter(const Workbench& bench, const Stage& stage) : bench_(bench), stage_(stage) {}
  Sample run(const Size& local) override { return time_launch(bench_, stage_, local); }
  Status verify(const Size& /*local*/) override { return Status::ok; }

 private:
  const Workbench& bench_;
  const Stage& stage_;
};

// Medians of samples taken in turn.
std::vector<Duration> time_each(Meter& meter, const std::vector<Size>& sizes, int rounds) {
  std::vector<std::vector<Duration>> samples(sizes.size());
  for (int round = 0; round < rounds; ++round) {
    for (size_t at = 0; at < sizes.size(); ++at) {
      const Sample sample = meter.run(sizes[at]);
      samples[at].push_back(sample.status == Status::ok ? sample.time : std::chrono::hours(1));
    }
  }
  std::vector<Duration> medians(sizes.size());
  std::ranges::transform(samples, medians.begin(), median);
  return medians;
}

std::vector<Size> fastest(Meter& meter, const std::vector<Size>& sizes, int rounds, size_t count) {
  const std::vector<Duration> times = time_each(meter, sizes, rounds);
  std::multimap<Duration, Size> ranking;
  for (size_t at = 0; at < sizes.size(); ++at) ranking.emplace(times[at], sizes[at]);
  std::vector<Size> leaders;
  for (const auto& [time, local] : ranking) {
    if (leaders.size() < count) leaders.push_back(local);
  }
  return leaders;
}

class Arena {
 public:
  Arena(Device device, const fs::path& workloads) : bench_(std::move(device)) {
    const DeviceType type = is_cpu() ? DeviceType::cpu : DeviceType::gpu;
    for (const fs::path& file : workload_files(workloads)) {
      for (Launch& launch : read_workload(file)) {
        if (launch.only_for.value_or(type) == type && !launch.space)
          cases_.push_back({std::move(launch)});
      }
    }
    bench_.prepare();
  }

  void compare(benchmark::State& state, const Rule& rule, bool set_aside) {
    Tally tally;

    while (state.KeepRunning()) {
      Duration wall{};
      for (Case& one : cases_) {
        if (is_set_aside(one.launch.kernel) != set_aside) continue;
        const Stage stage = set_stage(bench_, program_of(one), one.launch);
        wall += play(rule, one, stage, tally);
      }
      state.SetIterationTime(ratio(wall, std::chrono::seconds(1)));
    }
    tally.report(state);
  }

  bool is_cpu() const { return bench_.device().facts.type == DeviceType::cpu; }

 private:
  // A CPU driver compiles for each size, so there every rule gets a program that is new to it.
  cl_program program_of(Case& one) const {
    ProgramSpec spec = *one.launch.program;
    if (is_cpu()) spec.options += " -DCOLD_" + digest(unique_name());
    if (is_cpu() || !one.program)
      one.program = build(bench_.context(), bench_.device().handle, spec);
    return one.program.get();
  }

  Duration play(const Rule& rule, Case& one, const Stage& stage, Tally& tally) {
    Bill bill;
    Size pick;
    const Clock::time_point start = Clock::now();
    Problem problem = problem_of(bench_, stage);
    if (rule.is_ours() && rule.level != Level::none) {
      Replay replay(bench_, stage);
      pick = bill.run(rule, problem, replay, ++seed_);
    } else {
      BareMeter meter(bench_, stage);
      pick = bill.run(rule, problem, meter, ++seed_);
    }
    const Duration wall = Clock::now() - start;

    Replay judge(bench_, stage);
    problem.candidates.push_back(stage.baseline);
    // Finding the best of all would cost a CPU an hour of compiling.
    if (!one.best && !is_cpu()) {
      one.best =
          fastest(judge, fastest(judge, problem.candidates, 3, judged_leaders), judging_rounds, 1)
              .front();
    }
    const std::vector<Size> sizes{pick, stage.baseline, one.best.value_or(pick)};
    const std::vector<Duration> times = time_each(judge, sizes, judging_rounds);
    // One size timed twice is still one size.
    const auto time_of = [&](const Size& local) {
      return times[static_cast<size_t>(std::ranges::find(sizes, local) - sizes.begin())];
    };
    tally.add(bill,
              {times[0], time_of(stage.baseline), one.best ? time_of(*one.best) : Duration{}});
    return wall;
  }

  Workbench bench_;
  std::vector<Case> cases_;
  uint64_t seed_ = 0;
};

}  // namespace

void add_benchmarks(const std::vector<std::string>& operands) {
  open_loader();
  const Device device = choose_device(all_devices(), Settings::from_environment().device);
  benchmark::AddCustomContext("device", device.facts.name + ", driver " + device.facts.driver);
  static auto& arena = *new Arena(
      device, operands.empty() ? Installation::own().corpus : fs::path(operands.front()));
  for (const bool set_aside : {true, false}) {
    for (const Rule& rule : rules()) {
      add(fmt::format("{}/{}", set_aside ? "set-aside" : "others", rule.name),
          [&rule, set_aside](benchmark::State& state) { arena.compare(state, rule, set_aside); })
          ->Iterations(arena.is_cpu() ? 1 : 3)
          ->UseManualTime()
          ->Unit(benchmark::kMillisecond);
    }
  }
}

}  // namespace lwstune
