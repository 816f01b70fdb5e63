// What `lwstune run` adds to the life of a tiny program, by the size of the store. Bare and
// intercepted runs take turns, and the counters are the medians of their differences.
//   [LWSTUNE_DEVICE=...] start_up [--benchmark_...]
#include <fcntl.h>
#include <unistd.h>

#include "bench/judge.hpp"
#include "bench/main.hpp"
#include "store/database/store.hpp"
#include "tuner/worker/engine.hpp"
#include "tuner/worker/installation.hpp"
#include "tuner/worker/process.hpp"

namespace lwstune {
namespace {

struct Life {
  Duration time{};
  long peak_kib = 0;
};

// The program reports its own peak, since the kernel's count for a child starts at its parent's.
Life live(const CommandLine& command, const fs::path& peak_file) {
  const Clock::time_point start = Clock::now();
  const int status = wait_for(
      spawn(command, environment(), [&] { dup2(creat(peak_file.c_str(), 0600), STDOUT_FILENO); }));
  const Duration time = Clock::now() - start;
  if (status != 0) fail("{} ended with {}", command.front(), describe_ending(status));
  return {time, std::stol(read_file(peak_file))};
}

void fill(const fs::path& file, const DeviceId& device, const ProgramId& own, size_t results,
          size_t programs) {
  const Store store = Store::open(file);
  Transaction transaction(store.database());
  for (size_t at = 0; at < results; ++at) {
    const ProgramId program =
        at % programs == 0 ? own : ProgramId{digest(std::to_string(at % programs))};
    Result result = Result::pending(
        device, {program, at % 7 == 0 ? "k" : fmt::format("k{}", at % 7), {{64 * (at + 2)}}});
    result.win({{64}});
    store.put(result);
  }
  transaction.commit();
}

void compare(benchmark::State& state, const DeviceId& device, const std::string& binary) {
  const ScratchFolder scratch;
  const fs::path store = scratch.path() / "store.db";
  fill(store, device, identify({CodeKind::binary, binary}).id, static_cast<size_t>(state.range(0)),
       static_cast<size_t>(state.range(1)));
  write_file(scratch.path() / "k.bin", binary);
  const fs::path bench = fs::canonical("/proc/self/exe").parent_path();
  const CommandLine bare{bench / "first_launch", scratch.path() / "k.bin"};
  const CommandLine run{bench / "../bin/lwstune", "run", "--store", store, "--", bare[0], bare[1]};
  const fs::path peak = scratch.path() / "peak";
  live(bare, peak);
  std::vector<Duration> added;
  long grown = 0;
  while (state.KeepRunning()) {
    const Life without = live(bare, peak);
    const Life with = live(run, peak);
    added.push_back(with.time - without.time);
    grown = with.peak_kib - without.peak_kib;
    state.SetIterationTime(ratio(without.time, std::chrono::seconds(1)));
  }
  state.counters["added_ms"] = ratio(median(added), std::chrono::milliseconds(1));
  state.counters["added_MiB"] = static_cast<double>(grown) / 1024;
}

}  // namespace

void add_benchmarks(const std::vector<std::string>& /*operands*/) {
  const Device device = chosen_device();
  const ProgramSpec spec{.code = "kernel void k() {}"};
  const std::string binary = Engine(device).take_binary(spec, identify(spec).id, {}).bytes;
  add("start-up",
      [id = device.facts.id, binary](benchmark::State& state) { compare(state, id, binary); })
      ->ArgNames({"results", "programs"})
      ->ArgsProduct({{1'000, 10'000, 100'000}, {100, 1}})
      ->Iterations(61)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace lwstune
