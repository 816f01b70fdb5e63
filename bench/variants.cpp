// The search among variants, on recorded times. It sees one column, and is judged by the other.
//   variants [WORKLOAD RECORDING.csv] [--benchmark_...]
#include <algorithm>

#include "bench/main.hpp"
#include "common/text.hpp"
#include "store/formats/workload_file.hpp"
#include "tuner/search/variant_explorer.hpp"

namespace lwstune {
namespace {

constexpr uint64_t seeds = 50;

struct Times {
  Duration seen;
  Duration judged;
};

std::map<Variants::Index, Times> read_times(const fs::path& file) {
  std::map<Variants::Index, Times> times;
  const std::string text = read_file(file);
  for (const std::string_view line : split(trimmed(text), '\n')) {
    if (line.front() < '0' || line.front() > '9') continue;
    const auto number = [&](size_t column) {
      return std::stoull(std::string(split(line, ',').at(column)));
    };
    if (number(1) != 0) times[number(0)] = {Duration(number(1)), Duration(number(2))};
  }
  return times;
}

void play(benchmark::State& state, const Variants& variants,
          const std::map<Variants::Index, Times>& times, size_t budget) {
  const Duration optimum = std::ranges::min_element(times, {}, [](const auto& row) {
                             return row.second.judged;
                           })->second.judged;
  double total = 0;
  double worst = 1;
  for (uint64_t seed = 1; seed <= seeds; ++seed) {
    VariantExplorer explorer(variants, {{1024, 1024, 64}, 1024}, seed);
    Times best = times.at(variants.reference());
    explorer.observe(variants.reference(), best.seen);
    for (size_t tried = 1; tried < budget;) {
      for (const Variants::Index index : explorer.propose()) {
        if (tried++ >= budget) break;
        const auto found = times.find(index);
        explorer.observe(index,
                         found != times.end() ? std::optional(found->second.seen) : std::nullopt);
        if (found != times.end() && found->second.seen < best.seen) best = found->second;
      }
    }
    total += ratio(optimum, best.judged);
    worst = std::min(worst, ratio(optimum, best.judged));
  }
  state.counters["points"] = static_cast<double>(times.size());
  state.counters["share"] = total / seeds;
  state.counters["worst"] = worst;
}

}  // namespace

void add_benchmarks(const std::vector<std::string>& operands) {
  const bool is_given = operands.size() == 2;
  static const Variants variants(
      read_workload(is_given ? operands[0] : LWSTUNE_SOURCE_DIR "/kernels/tiled_gemm.json")
          .front());
  static const auto times = read_times(
      is_given ? operands[1] : LWSTUNE_SOURCE_DIR "/bench/recordings/h200-tiled-gemm.csv");
  for (const size_t budget : {32U, 50U, 100U})
    add_once(fmt::format("variants/{}", budget),
             [budget](benchmark::State& state) { play(state, variants, times, budget); });
}

}  // namespace lwstune
