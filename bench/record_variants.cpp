// Times every variant of a workload's space twice over, for bench/variants.cpp and
// bench/kernel_tuner_variants.py.
//   [LWSTUNE_DEVICE=...] record_variants WORKLOAD > FILE.csv
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "core/settings.hpp"
#include "runtime/build.hpp"
#include "store/workload_file.hpp"
#include "tuner/measure/replay.hpp"
#include "tuner/process.hpp"
#include "tuner/variants/variants.hpp"

using namespace lwstune;

namespace {

Workbench open_bench() {
  open_loader();
  return Workbench(choose_device(all_devices(), variable("LWSTUNE_DEVICE")));
}

// In processes, since a driver may compile only one program at a time in each.
void compile_all(const Variants& variants, const std::vector<Variants::Index>& points,
                 const fs::path& folder) {
  const unsigned shards = std::min(16U, std::thread::hardware_concurrency());
  std::vector<pid_t> children;
  for (unsigned shard = 0; shard < shards; ++shard) {
    if (children.emplace_back(fork()) != 0) continue;
    const Workbench bench = open_bench();
    for (size_t at = shard; at < points.size(); at += shards) {
      try {
        const auto program =
            build(bench.context(), bench.device().handle, *variants.launch(points[at]).program);
        write_file(folder / std::to_string(points[at]),
                   read_binary(program.get(), bench.device().handle));
      } catch (const Error&) {
        continue;  // It is recorded without a time.
      }
    }
    _exit(0);
  }
  for (const pid_t child : children) wait_for(child);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) fail("usage: record_variants WORKLOAD");
  const Variants variants(read_workload(argv[1]).front());
  Random random(1);
  const std::vector<Variants::Index> points = variants.sample(100'000, random);
  const ScratchFolder binaries;
  compile_all(variants, points, binaries.path());

  const Workbench bench = open_bench();
  fmt::print("# {}, driver {}\nindex,ns,judge_ns", bench.device().facts.name,
             bench.device().facts.driver);
  for (const auto& [name, value] : variants.values(0)) fmt::print(",{}", name);
  Stage stage;
  for (const Variants::Index index : points) {
    std::array<std::vector<Duration>, 2> samples;
    if (const fs::path file = binaries.path() / std::to_string(index); fs::exists(file)) {
      restage(
          bench, stage,
          build(bench.context(), bench.device().handle, {CodeKind::binary, read_file(file)}).get(),
          variants.launch(index));
      for (size_t run = 0; run < 6; ++run)
        samples[run / 3].push_back(time_launch(bench, stage, stage.baseline).time);
    }
    fmt::print("\n{},{},{}", index, median(samples[0]).count(), median(samples[1]).count());
    for (const auto& [name, value] : variants.values(index)) fmt::print(",{}", value);
  }
  fmt::print("\n");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
