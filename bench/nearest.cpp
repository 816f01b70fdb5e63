// Sizes for unseen shapes. Of each kernel's ten shapes every third is tuned, and the rest
// predicted.
//   [LWSTUNE_DEVICE=...] nearest [SHAPES] [--benchmark_...]
#include "interceptor/apply/nearest.hpp"

#include <algorithm>

#include "bench/judge.hpp"
#include "bench/main.hpp"
#include "common/opencl/build.hpp"
#include "store/formats/workload_file.hpp"
#include "tuner/search/search.hpp"

namespace lwstune {
namespace {

// MNN would round the range up, which these kernels do not allow.
Size least_l1(const Size& global, const std::vector<Neighbour>& tuned) {
  const auto distance = [&](const Neighbour& other) {
    size_t total = 0;
    for (unsigned axis = 0; axis < global.dims(); ++axis)
      total += std::max(global[axis], other.shape.global[axis]) -
               std::min(global[axis], other.shape.global[axis]);
    return total;
  };
  return lowered_to_fit(std::ranges::min(tuned, {}, distance).local, global);
}

void play(MeasurementContext& measurement, const std::vector<Launch>& shapes,
          std::map<std::string, Tally>& tallies) {
  const auto program =
      build(measurement.context(), measurement.device().handle, *shapes.front().program);
  std::vector<Neighbour> tuned;
  for (size_t at = 0; at < shapes.size(); at += 3) {
    PreparedLaunch prepared = prepare_launch(measurement, program.get(), shapes[at]);
    Replay replay(measurement, prepared);
    const SearchResult found = search(problem_of(measurement, prepared), replay, Level::normal, at);
    tuned.push_back({shapes[at].shape(), found.candidate.local, found.comparison.gain()});
  }
  const std::string group = is_set_aside(shapes.front().kernel) ? "set-aside/" : "others/";
  for (size_t at = 0; at < shapes.size(); ++at) {
    if (at % 3 == 0) continue;
    PreparedLaunch prepared = prepare_launch(measurement, program.get(), shapes[at]);
    Replay replay(measurement, prepared);
    const Size best = best_size(replay, problem_of(measurement, prepared));
    const Size ours =
        predict_size(shapes[at].shape(), tuned, measurement.device().facts.limits.max_axes, false)
            .value_or(prepared.baseline.local);
    for (const auto& [name, pick] : {std::pair{"baseline", prepared.baseline.local},
                                     {"lwstune", ours},
                                     {"mnn", least_l1(prepared.range.global, tuned)}}) {
      tallies[group + name].add({}, judge(replay, pick, prepared.baseline.local, best));
    }
  }
}

}  // namespace

void add_benchmarks(const std::vector<std::string>& operands) {
  std::map<std::string, std::vector<Launch>> kernels;
  for (const Launch& launch :
       read_workload(operands.empty() ? LWSTUNE_SOURCE_DIR "/bench/shapes.json" : operands.front()))
    kernels[launch.kernel].push_back(launch);
  MeasurementContext measurement(chosen_device());
  std::map<std::string, Tally> tallies;
  for (const auto& [name, shapes] : kernels) play(measurement, shapes, tallies);
  for (const auto& [name, tally] : tallies)
    add_once(name, [tally = tally](benchmark::State& state) { tally.report(state); });
}

}  // namespace lwstune
