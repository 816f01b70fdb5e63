// The example network with alternatives for its convolutions: our choice against MNN's rule, which
// times each power of two once for each alternative.
//   [LWSTUNE_DEVICE=...] alternatives [KERNEL_FOLDER] [--benchmark_...]
#include <deque>

#include "bench/clhpp.hpp"
#include "bench/judge.hpp"
#include "bench/main.hpp"
#include "tuner/library/examples/scheduler.hpp"
#include "tuner/search/search.hpp"

namespace lwstune {
namespace {

using example::Scheduler;

struct Network {
  Network(const MeasurementContext& own, const std::string& folder, bool specialize)
      : measurement(own),
        scheduler((tuner.set_specialize(specialize), cl::Context(own.context(), true)), tuner,
                  layers, example::random_tensor(3 * side * side, 1), folder) {}

  const MeasurementContext& measurement;
  bool is_cpu = measurement.device().facts.type == DeviceType::cpu;
  size_t side = is_cpu ? 32 : 224;
  std::vector<example::Layer> layers = example::network(side, is_cpu ? 1 : 4);
  cl::CommandQueue queue{make_queue(measurement.context(), measurement.device().handle)};
  Tuner tuner{queue, {.store = ""}};
  Scheduler scheduler;
};

struct Picked {
  const Scheduler::Launch* launch;
  Size local;
};

// Keeps the time of the fastest run, in MNN's whole microseconds.
struct LeastMeter : BareMeter {
  using BareMeter::BareMeter;
  Sample run(const Candidate& candidate) override {
    const Sample sample = BareMeter::run(
        {candidate.local, candidate.local.is_null() ? Cover::exact : Cover::round_up});
    if (sample.status == Status::ok)
      least = std::min(least, sample.time / std::chrono::microseconds(1));
    return sample;
  }
  int64_t least = INT32_MAX;
};

std::vector<Picked> pick_as_mnn(const Network& network, const Scheduler::Step& step) {
  std::pair<int64_t, std::vector<Picked>> best{INT64_MAX, {}};
  for (const auto& launches : step.alternatives) {
    std::pair<int64_t, std::vector<Picked>> own;
    for (const Scheduler::Launch& launch : launches) {
      api.clRetainKernel(launch.kernel.get());
      PreparedLaunch prepared{Handle(launch.kernel.get()), {.global = launch.global}};
      Problem problem = problem_of(network.measurement, prepared);
      set_candidates(problem, step.operation ? Fit::round_up : Fit::exact, {});
      LeastMeter meter(network.measurement, prepared);
      own.second.push_back(
          {&launch, std::ranges::find(rules(), "mnn-wide", &Rule::name)->pick(problem, meter, 1)});
      own.first += meter.least;
    }
    if (own.first < best.first) best = own;
  }
  return best.second;
}

void compare(benchmark::State& state, const Device& device, const std::string& folder) {
  const MeasurementContext measurement(device);
  const int tunings = device.facts.type == DeviceType::cpu ? 2 : 6;
  const auto count = [&](const std::string& name, Duration time, int parts) {
    state.counters[name].value += ratio(time, std::chrono::microseconds(parts));
  };
  const std::vector<std::string> names = words("mnn lwstune specialized");
  for (int tuning = 0; tuning < tunings; ++tuning) {
    std::deque<Network> networks;
    std::vector<std::function<void()>> rivals;
    for (const std::string& name : names) {
      Network& network = networks.emplace_back(measurement, folder, name == "specialized");
      const auto start = Clock::now();
      if (name == "mnn") {
        std::vector<Picked> picks;
        for (const Scheduler::Step& step : network.scheduler.steps)
          std::ranges::copy(pick_as_mnn(network, step), std::back_inserter(picks));
        rivals.emplace_back([&network, picks] {
          for (const auto& [launch, local] : picks)
            network.queue.enqueueNDRangeKernel(launch->kernel, cl::NullRange,
                                               round_up(launch->global, local), local);
          network.queue.finish();
        });
      } else {
        rivals.emplace_back([&network] {
          network.scheduler.run(network.queue);
          network.queue.finish();
        });
      }
      rivals.back()();
      // The first tuning fills the driver's cache for the later ones.
      count(name + (tuning == 0 ? "_first_us" : "_tuning_us"), Clock::now() - start,
            tuning == 0 ? 1 : tunings - 1);
    }
    const std::vector<Duration> times = wall_times(rivals, 301);
    for (size_t at = 0; at < names.size(); ++at) count(names[at] + "_us", times[at], tunings);
  }
}

}  // namespace

void add_benchmarks(const std::vector<std::string>& operands) {
  static const Device device = chosen_device();
  static const std::string folder =
      operands.empty() ? LWSTUNE_SOURCE_DIR "/kernels" : operands.front();
  add_once("inference", [](benchmark::State& state) { compare(state, device, folder); });
}

}  // namespace lwstune
