// Times every variant of a workload's space twice over, for bench/variants.cpp and
// bench/kernel_tuner_variants.py.
//   [LWSTUNE_DEVICE=...] record_variants WORKLOAD > FILE.csv
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "common/lower.hpp"
#include "common/opencl/build.hpp"
#include "common/settings.hpp"
#include "store/formats/workload_file.hpp"
#include "tuner/measure/replay.hpp"
#include "tuner/transform/variants.hpp"
#include "tuner/worker/process.hpp"

using namespace lwstune;

namespace {

MeasurementContext open_context() {
  open_loader();
  return MeasurementContext(choose_device(all_devices(), variable("LWSTUNE_DEVICE")));
}

// In processes, since a driver may compile only one program at a time in each.
void compile_all(const Launch& launch, const Variants& variants,
                 const std::vector<Variants::Index>& points, const fs::path& folder) {
  const unsigned shards = std::min(16U, std::thread::hardware_concurrency());
  std::vector<pid_t> children;
  for (unsigned shard = 0; shard < shards; ++shard) {
    if (children.emplace_back(fork()) != 0) continue;
    const MeasurementContext measurement = open_context();
    for (size_t at = shard; at < points.size(); at += shards) {
      try {
        const auto program =
            build(measurement.context(), measurement.device().handle,
                  lower(launch.range(), variants.candidate(points[at])).program(*launch.program));
        write_file(folder / std::to_string(points[at]),
                   read_binary(program.get(), measurement.device().handle));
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
  const Launch launch = read_workload(argv[1]).front();
  const Variants variants(launch);
  Random random(1);
  const std::vector<Variants::Index> points = variants.sample(100'000, random);
  const ScratchFolder binaries;
  compile_all(launch, variants, points, binaries.path());

  const MeasurementContext measurement = open_context();
  fmt::print("# {}, driver {}\nindex,ns,judge_ns", measurement.device().facts.name,
             measurement.device().facts.driver);
  for (const auto& [name, value] : variants.values(0)) fmt::print(",{}", name);
  PreparedLaunch prepared =
      prepare_launch(measurement, measurement.build(baseline_program(launch)).get(), launch);
  for (const Variants::Index index : points) {
    std::array<std::vector<Duration>, 2> samples;
    if (const fs::path file = binaries.path() / std::to_string(index); fs::exists(file)) {
      const Candidate candidate = variants.candidate(index);
      use_program(prepared,
                  build(measurement.context(), measurement.device().handle,
                        {CodeKind::binary, read_file(file)})
                      .get(),
                  candidate);
      for (size_t run = 0; run < 6; ++run)
        samples[run / 3].push_back(time_launch(measurement, prepared, candidate).time);
    }
    fmt::print("\n{},{},{}", index, median(samples[0]).count(), median(samples[1]).count());
    for (const auto& [name, value] : variants.values(index)) fmt::print(",{}", value);
  }
  fmt::print("\n");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
