// Awkward ranges, in wall time from enqueue to finish: the driver's choice, the best divisor, and
// whatever lwstune picks when it may split.
//   [LWSTUNE_DEVICE=...] splits [--benchmark_...]
#include <lwstune/lwstune.hpp>

#include <algorithm>
#include <deque>

#include "bench/clhpp.hpp"
#include "bench/judge.hpp"
#include "bench/main.hpp"
#include "common/random.hpp"

namespace lwstune {
namespace {

struct Case {
  const char* name;
  Size global;
  const char* body;
};

constexpr size_t floats = size_t{4100} * 4100;
const Case cases[] = {{"element-wise", {5'000'011}, "out[x] = a[x] + b[x];"},
                      {"transpose", {4099, 4093}, "out[x * 4093 + y] = a[y * 4099 + x];"},
                      {"product",
                       {197, 769},
                       "float sum = 0; for (int i = 0; i < 768; ++i) sum += a[x * 768 + i] * b[i * "
                       "769 + y]; out[x * 769 + y] = sum;"},
                      {"blur",
                       {1366, 768},
                       "float sum = 0; for (int i = 0; i < 25; ++i) sum += a[(y + i / 5) * 1370 + "
                       "x + i % 5]; out[y * 1366 + x] = sum / 25;"}};

void play(benchmark::State& state, const cl::Device& device, const Case& one) {
  const cl::Context context(device);
  std::vector<float> numbers(floats);
  std::ranges::generate(
      numbers, [random = Random(1)]() mutable { return static_cast<float>(random.unit()); });
  const auto buffer = [&] {
    return cl::Buffer(context, CL_MEM_COPY_HOST_PTR, floats * sizeof(float), numbers.data());
  };
  const std::array memory{buffer(), buffer(), buffer()};
  const cl::CommandQueue queue(context, device);
  const std::string source = fmt::format(
      "kernel void k(global float* out, global const float* a, global const float* b) {{ const int "
      "x = get_global_id(0), y = get_global_id(1); {} }}",
      one.body);

  std::deque<Tuner> tuners;
  std::deque<Kernel> kernels;
  std::vector<std::function<void()>> rivals;
  for (const Options& options : {Options{.store = "", .level = Level::none},
                                 Options{.store = "", .split = false}, Options{.store = ""}}) {
    Tuner& tuner = tuners.emplace_back(context(), device(), options);
    tuner.add({"k", source});
    const Kernel& kernel =
        kernels.emplace_back(tuner.kernel("k")).args(memory[0](), memory[1](), memory[2]());
    // A launch whose output is there already changes nothing, and is not tuned.
    queue.enqueueFillBuffer(memory[0], 0.0F, 0, floats * sizeof(float));
    rivals.emplace_back([&] {
      tuner.enqueue(queue(), kernel, {one.global});
      queue.finish();
    })();
  }
  const std::vector<Duration> times = wall_times(rivals, 41);
  for (size_t at = 0; const char* name : {"driver_us", "divisor_us", "lwstune_us"})
    state.counters[name] = ratio(times[at++], std::chrono::microseconds(1));
  state.counters["gain"] = ratio(times[0], times[2]);
  const Pick pick = tuners.back().lookup("k", {one.global}).value_or(Pick{});
  state.SetLabel(pick.local.text() + (pick.is_split ? " split" : ""));
}

}  // namespace

void add_benchmarks(const std::vector<std::string>& /*operands*/) {
  static const auto& device = *new cl::Device(chosen_device().handle, true);
  for (const Case& one : cases)
    add_once(one.name, [&one](benchmark::State& state) { play(state, device, one); });
}

}  // namespace lwstune
