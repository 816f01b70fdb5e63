// What a tuned enqueue adds, and the example network under our sizes and the peers'.
//   [LWSTUNE_DEVICE=...] library [KERNEL_FOLDER] [--benchmark_...]
#include <sys/mman.h>
#include <unistd.h>

#include "bench/clhpp.hpp"
#include "bench/judge.hpp"
#include "bench/main.hpp"
#include "tuner/library/examples/scheduler.hpp"

namespace lwstune {
namespace {

struct Rig {
  Rig(const Device& device, const std::string& folder)
      : measurement(device),
        scheduler(cl::Context(measurement.context(), true), tuner, layers,
                  example::random_tensor(3 * side * side, 1), folder, false) {
    scheduler.run(queue);
    queue.finish();
  }

  cl_int launch(const example::Scheduler::Step& step, const Size& local) const {
    const Size& global = step.layer->global;
    return clEnqueueNDRangeKernel(queue(), step.alternatives[0][0].kernel.get(), global.dims(),
                                  nullptr, global.data(), local.data(), 0, nullptr, nullptr);
  }

  MeasurementContext measurement;
  bool is_cpu = measurement.device().facts.type == DeviceType::cpu;
  size_t side = is_cpu ? 64 : 224;
  std::vector<example::Layer> layers = example::network(side, is_cpu ? 1 : 4);
  cl::CommandQueue queue{make_queue(measurement.context(), measurement.device().handle)};
  Tuner tuner{measurement.context(), measurement.device().handle, {.store = ""}};
  example::Scheduler scheduler;
};

// A real launch varies by more than we add, so the driver's own function is replaced for a while.
void launches(benchmark::State& state, Rig& rig, bool through_library) {
  cl_icd_dispatch& driver = **reinterpret_cast<cl_icd_dispatch**>(rig.queue());
  const uintptr_t into_page =
      reinterpret_cast<uintptr_t>(&driver) % static_cast<uintptr_t>(getpagesize());
  mprotect(reinterpret_cast<char*>(&driver) - into_page, into_page + sizeof driver,
           PROT_READ | PROT_WRITE);
  const auto real =
      std::exchange(driver.clEnqueueNDRangeKernel, [](auto... /*args*/) { return CL_SUCCESS; });
  const auto& step = rig.scheduler.steps.front();
  const Size local = rig.tuner.lookup(step.layer->kernel, {step.layer->global}).value().local;
  while (state.KeepRunning())
    through_library
        ? rig.tuner.enqueue(rig.queue(), step.alternatives[0][0].kernel, {step.layer->global})
        : void(rig.launch(step, local));
  driver.clEnqueueNDRangeKernel = real;
}

Size pick_of(const Rig& rig, const example::Scheduler::Step& step, const std::string& rule) {
  const Size& global = step.layer->global;
  if (rule == "driver") return {};
  if (rule == "32x32") {
    const Size fixed = lowered_to_fit({global.dims(), Size{32, 32, 1}.data()}, global);
    return rig.launch(step, fixed) == CL_SUCCESS ? fixed : Size{};
  }
  PreparedLaunch prepared{Handle(step.alternatives[0][0].kernel.get()), {.global = global}};
  api.clRetainKernel(step.alternatives[0][0].kernel.get());
  BareMeter meter(rig.measurement, prepared);
  return std::ranges::find(rules(), rule, &Rule::name)
      ->pick(problem_of(rig.measurement, prepared), meter, 1);
}

std::vector<Duration> race(Rig&& rig, const std::vector<std::string>& names) {
  std::vector<std::function<void()>> rivals{[&] {
    rig.scheduler.run(rig.queue);
    rig.queue.finish();
  }};
  for (const std::string& rule : std::span(names).subspan(1)) {
    std::vector<Size> sizes;
    for (const auto& step : rig.scheduler.steps) sizes.push_back(pick_of(rig, step, rule));
    rivals.emplace_back([&rig, sizes] {
      for (size_t at = 0; at < sizes.size(); ++at)
        check(rig.launch(rig.scheduler.steps[at], sizes[at]), "launch");
      rig.queue.finish();
    })();
  }
  return wall_times(rivals, 301);
}

// Every tuner's picks vary, so each tunes the network several times.
void inference(benchmark::State& state, const Device& device, const std::string& folder) {
  const std::vector<std::string> names = words("lwstune driver 32x32 acl-normal mnn-wide");
  const int tunings = device.facts.type == DeviceType::cpu ? 3 : 9;
  for (int tuning = 0; tuning < tunings; ++tuning) {
    const std::vector<Duration> times = race(Rig(device, folder), names);
    for (size_t at = 0; at < names.size(); ++at)
      state.counters[names[at] + "_us"].value +=
          ratio(times[at], std::chrono::microseconds(tunings));
  }
}

}  // namespace

void add_benchmarks(const std::vector<std::string>& operands) {
  static const Device device = chosen_device();
  static const std::string folder =
      operands.empty() ? LWSTUNE_SOURCE_DIR "/kernels" : operands.front();
  static auto& rig = *new Rig(device, folder);
  add("enqueue/idle-driver/bare", [](benchmark::State& state) { launches(state, rig, false); });
  add("enqueue/idle-driver/lwstune", [](benchmark::State& state) { launches(state, rig, true); });
  add_once("inference", [](benchmark::State& state) { inference(state, device, folder); });
}

}  // namespace lwstune
