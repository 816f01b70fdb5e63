// What recording saves on many short launches: the host's time to enqueue them, and the time until
// they are done.
//   [LWSTUNE_DEVICE=...] recording [--benchmark_...]
#include "bench/clhpp.hpp"

#include <lwstune/lwstune.hpp>

#include "bench/judge.hpp"
#include "bench/main.hpp"

namespace lwstune {
namespace {

void compare(benchmark::State& state, const Device& device) {
  constexpr int launches = 100;
  constexpr size_t items = 1024;
  const cl::Context context(cl::Device(device.handle, true));
  const cl::CommandQueue queue(context);
  const cl::Buffer data(context, 0, items * sizeof(int));
  Tuner tuner(queue, {.store = ""});
  tuner.add({"bump", "kernel void bump(global int* x) { ++x[get_global_id(0)]; }"});
  Kernel bump = tuner.kernel("bump");
  bump.args(data);
  Recording recording(tuner, queue);
  for (int at = 0; at < launches; ++at) recording.add(bump, {{items}});

  std::array<std::vector<Duration>, 2> enqueueing;
  const auto rival = [&](bool is_recorded) {
    return [&, is_recorded] {
      const auto start = Clock::now();
      for (int at = 0; !is_recorded && at < launches; ++at) tuner.enqueue(queue, bump, {{items}});
      if (is_recorded) recording.replay();
      enqueueing[is_recorded ? 1 : 0].push_back(Clock::now() - start);
      queue.finish();
    };
  };
  const std::vector<Duration> times = wall_times({rival(false), rival(true)}, 301);
  for (const size_t at : {0, 1}) {
    const std::string name = at == 0 ? "plain" : "recorded";
    state.counters[name + "_enqueue_us"] =
        ratio(median(enqueueing[at]), std::chrono::microseconds(1));
    state.counters[name + "_us"] = ratio(times[at], std::chrono::microseconds(1));
  }
  if (recording.way() == Recording::Way::plain) state.SetLabel("this device cannot record");
}

}  // namespace

void add_benchmarks(const std::vector<std::string>& /*operands*/) {
  static const Device device = chosen_device();
  add_once("replay", [](benchmark::State& state) { compare(state, device); });
}

}  // namespace lwstune
