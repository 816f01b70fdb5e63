// How near the tuned sizes come to the best ones inside a program. The program makes the set-aside
// corpus launches in turn, frame after frame. It is tuned from outside, and then sweeps every size
// itself.
//   [LWSTUNE_DEVICE=...] sweep_inside [--benchmark_...]
#include "bench/judge.hpp"

#include <span>

#include "bench/main.hpp"
#include "bench/set_aside.hpp"
#include "common/opencl/events.hpp"
#include "store/database/store.hpp"
#include "store/formats/workload_file.hpp"
#include "tuner/worker/installation.hpp"
#include "tuner/worker/process.hpp"

namespace lwstune {
namespace {

constexpr size_t leaders = 10;

// For each launch, some local work sizes or their times.
using Sizes = std::vector<std::vector<Size>>;
using Times = std::vector<std::vector<Duration>>;

class Pipeline {
 public:
  explicit Pipeline(bool waits) : waits_(waits) {
    for (const fs::path& file : workload_files(Installation::own().corpus)) {
      for (const Launch& launch : read_workload(file)) {
        if (is_set_aside(launch.kernel) && launch.only_for.value_or(type()) == type())
          launches_.push_back(
              prepare_launch(measurement_, measurement_.build(*launch.program).get(), launch));
      }
    }
  }

  Sizes baselines() const {
    Sizes sizes;
    for (const PreparedLaunch& launch : launches_) sizes.push_back({launch.baseline.local});
    return sizes;
  }

  // Median times. Each frame gives every launch the next of its sizes.
  Times time(const Sizes& sizes, size_t rounds) const {
    const size_t most = std::ranges::max(sizes, {}, &std::vector<Size>::size).size();
    std::vector<Times> samples(sizes.size(), Times(most));
    for (size_t frame = 0; frame < rounds * most; ++frame) {
      std::vector<Handle<cl_event>> events(sizes.size());
      for (size_t at = 0; at < sizes.size(); ++at) {
        const Size& global = launches_[at].range.global;
        const Size& local = frame % most < sizes[at].size() ? sizes[at][frame % most]
                                                            : launches_[at].baseline.local;
        check(api.clEnqueueNDRangeKernel(measurement_.queue(), launches_[at].kernel.get(),
                                         global.dims(), nullptr, global.data(), local.data(), 0,
                                         nullptr, events[at].out()),
              "launch");
        if (waits_) measurement_.finish();
      }
      measurement_.finish();
      for (size_t at = 0; at < sizes.size(); ++at)
        samples[at][frame % most].push_back(stamps_of(events[at].get()).run());
    }
    Times times(sizes.size());
    for (size_t at = 0; at < sizes.size(); ++at)
      std::ranges::transform(std::span(samples[at]).first(sizes[at].size()),
                             std::back_inserter(times[at]), median);
    return times;
  }

  // The tuned size, the baseline, and then the fastest of all legal sizes.
  Sizes finalists(const Store& store) const {
    Sizes all;
    for (const PreparedLaunch& launch : launches_)
      all.push_back(legal_sizes(launch.range.global, problem_of(measurement_, launch).limits));
    const Times times = time(all, 2);
    Sizes chosen = baselines();
    for (size_t at = 0; at < all.size(); ++at) {
      chosen[at].push_back(chosen[at].front());
      for (const Result& result : store.results_of_kernel(launches_[at].name)) {
        if (result.config.shape.global == launches_[at].range.global && !result.is_split())
          chosen[at].front() = result.candidate.local;
      }
      std::multimap<Duration, Size> ranking;
      for (size_t index = 0; index < all[at].size(); ++index)
        ranking.emplace(times[at][index], all[at][index]);
      for (auto next = ranking.begin(); next != ranking.end() && chosen[at].size() < 2 + leaders;
           ++next)
        chosen[at].push_back(next->second);
    }
    return chosen;
  }

 private:
  DeviceType type() const { return measurement_.device().facts.type; }

  bool waits_;
  MeasurementContext measurement_{chosen_device()};
  std::vector<PreparedLaunch> launches_;
};

void play(benchmark::State& state, const std::string& manner) {
  const ScratchFolder scratch;
  const fs::path self = fs::canonical("/proc/self/exe");
  const fs::path store = scratch.path() / "store.db";
  if (wait_for(spawn({self.parent_path() / "../bin/lwstune", "tune", "--store", store,
                      "--capture-limit", "16G", "--no-binaries", "--", self, manner},
                     environment())) != 0)
    fail("the pass failed");
  const Pipeline pipeline(manner == "waited");
  const Sizes sizes = pipeline.finalists(Store::read(store));
  Tally tally;
  // The best is chosen on some samples and timed on others, so that luck does not raise the bar.
  const Times choosing = pipeline.time(sizes, 15);
  const Times judging = pipeline.time(sizes, 21);
  for (size_t at = 0; at < sizes.size(); ++at) {
    const auto time_of = [&](const Size& local) {
      return judging[at]
                    [static_cast<size_t>(std::ranges::find(sizes[at], local) - sizes[at].begin())];
    };
    const Size& best =
        sizes[at]
             [static_cast<size_t>(std::ranges::min_element(choosing[at]) - choosing[at].begin())];
    tally.add({}, {time_of(sizes[at][0]), time_of(sizes[at][1]), time_of(best)});
  }
  tally.report(state);
}

}  // namespace

void add_benchmarks(const std::vector<std::string>& operands) {
  if (!operands.empty()) {
    const Pipeline pipeline(operands.front() == "waited");
    pipeline.time(pipeline.baselines(), 7);
    std::exit(0);
  }
  for (const char* manner : {"queued", "waited"})
    add_once(manner, [manner](benchmark::State& state) { play(state, manner); });
}

}  // namespace lwstune
