// Our levels beside the peers' rules, on a device. The time shown is a rule's wall time for all
// launches, ours with its copies and output checks; builds, loading and judging are left out.
//   [LWSTUNE_DEVICE=...] search_live [WORKLOADS] [--benchmark_...]
#include <algorithm>

#include "bench/judge.hpp"
#include "bench/main.hpp"
#include "bench/peers.hpp"
#include "bench/tally.hpp"
#include "common/opencl/build.hpp"
#include "common/settings.hpp"
#include "store/formats/workload_file.hpp"
#include "tuner/measure/replay.hpp"
#include "tuner/worker/installation.hpp"

namespace lwstune {
namespace {

struct Case {
  Launch launch;
  Handle<cl_program> program;
  std::optional<Size> best;
};

class Arena {
 public:
  Arena(Device device, const fs::path& workloads) : measurement_(std::move(device)) {
    const DeviceType type = is_cpu() ? DeviceType::cpu : DeviceType::gpu;
    for (const fs::path& file : workload_files(workloads)) {
      for (Launch& launch : read_workload(file)) {
        if (launch.only_for.value_or(type) == type && !launch.space)
          cases_.push_back({std::move(launch)});
      }
    }
    measurement_.prepare();
  }

  void compare(benchmark::State& state, const Rule& rule, bool set_aside) {
    Tally tally;

    while (state.KeepRunning()) {
      Duration wall{};
      for (Case& one : cases_) {
        if (is_set_aside(one.launch.kernel) != set_aside) continue;
        PreparedLaunch prepared = prepare_launch(measurement_, program_of(one), one.launch);
        wall += play(rule, one, prepared, tally);
      }
      state.SetIterationTime(ratio(wall, std::chrono::seconds(1)));
    }
    tally.report(state);
  }

  bool is_cpu() const { return measurement_.device().facts.type == DeviceType::cpu; }

 private:
  // A CPU driver compiles for each size, so there every rule gets a program that is new to it.
  cl_program program_of(Case& one) const {
    ProgramSpec spec = *one.launch.program;
    if (is_cpu()) spec.options += " -DCOLD_" + digest(unique_name());
    if (is_cpu() || !one.program)
      one.program = build(measurement_.context(), measurement_.device().handle, spec);
    return one.program.get();
  }

  Duration play(const Rule& rule, Case& one, PreparedLaunch& prepared, Tally& tally) {
    Bill bill;
    Size pick;
    const Clock::time_point start = Clock::now();
    Problem problem = problem_of(measurement_, prepared);
    if (rule.is_ours() && rule.level != Level::none) {
      Replay replay(measurement_, prepared);
      pick = bill.run(rule, problem, replay, ++seed_);
    } else {
      BareMeter meter(measurement_, prepared);
      pick = bill.run(rule, problem, meter, ++seed_);
    }
    const Duration wall = Clock::now() - start;

    Replay replay(measurement_, prepared);
    // Finding the best of all would cost a CPU an hour of compiling.
    if (!one.best && !is_cpu()) one.best = best_size(replay, problem);
    tally.add(bill, judge(replay, pick, prepared.baseline.local, one.best));
    return wall;
  }

  MeasurementContext measurement_;
  std::vector<Case> cases_;
  uint64_t seed_ = 0;
};

}  // namespace

void add_benchmarks(const std::vector<std::string>& operands) {
  static auto& arena = *new Arena(
      chosen_device(), operands.empty() ? Installation::own().corpus : fs::path(operands.front()));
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
