#include "tuner/measure/peaks.hpp"

#include <algorithm>
#include <bit>

#include "common/opencl/build.hpp"
#include "tuner/measure/replay.hpp"

namespace lwstune {
namespace {

constexpr int runs = 6;
constexpr size_t steps = 256;
// Independent chains of multiply-adds keep a CPU's units busy; a GPU has its work-items for that.
constexpr size_t chains = 8;

constexpr const char* source = R"(
kernel void copy(global float4* out, global const float4* in) { out[get_global_id(0)] = in[get_global_id(0)]; }

#define EACH(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)
#define START(n) NUMBER x##n = in[n] + get_global_id(0);
#define STEP(n) x##n = x##n * a + b;
#define ADD(n) + x##n
kernel void multiply_add(global NUMBER* out, global const NUMBER* in) {
  const NUMBER a = in[8], b = in[9];
  EACH(START)
#pragma unroll 32
  for (int step = 0; step < STEPS; ++step) { EACH(STEP) }
  out[get_global_id(0)] = EACH(ADD);
})";

}  // namespace

std::optional<Peaks> measure_peaks(const Device& device) {
  const bool is_cpu = device.facts.type == DeviceType::cpu;
  const size_t width = is_cpu ? 16 : 1;
  const MeasurementContext measurement(device);
  const auto program =
      build(measurement.context(), device.handle,
            {.code = source,
             .options = fmt::format("-DSTEPS={} -DNUMBER=float{}", steps, is_cpu ? "16" : "")});
  // The buffers are large so that the copy measures memory, not a cache.
  const Bytes size{
      std::bit_floor(std::min({device.facts.max_allocation.count, device.facts.memory.count / 16,
                               uint64_t{is_cpu ? 128U : 512U} << 20}))};
  const Memory memory{.size = size, .element = Element::f32, .fill = ConstantFill{0.5}};
  const Launch launch{.kernel = "copy",
                      .memory = {memory, memory},
                      .arguments = {MemoryArgument{0}, MemoryArgument{1}}};

  PreparedLaunch prepared = prepare_launch(measurement, program.get(), launch);
  const auto rate = [&](const char* kernel, size_t items, size_t work) {
    prepared.name = kernel;
    prepared.range.global = {items};
    use_program(prepared, program.get(), {});
    double best = 0;
    for (int run = 0; run < 2 * runs; ++run) {
      const Sample sample = time_launch(measurement, prepared, {run < runs ? Size{} : Size{128}});
      if (sample.status == Status::ok)
        best = std::max(
            best, static_cast<double>(items * work) / ratio(sample.time, std::chrono::seconds(1)));
    }
    return best;
  };
  const size_t items = std::min<size_t>(
      size.count / 64, size_t{device.facts.compute_units} * (is_cpu ? 4096 : 32768));
  const Peaks peaks{rate("copy", size.count / 16, 32),
                    rate("multiply_add", items, 2 * steps * chains * width)};
  return peaks.bytes > 0 ? std::optional(peaks) : std::nullopt;
}

}  // namespace lwstune
