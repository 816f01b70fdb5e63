// Chooses the search's beliefs by an evolution strategy, and prints them for strategy.cpp.
//   calibrate GENERATIONS SAMPLED.json JUDGE.json [SAMPLED.json JUDGE.json]...
// It never sees the kernels that are set aside.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <numbers>

#include "bench/tally.hpp"
#include "store/recording.hpp"
#include "tuner/search/recorded_meter.hpp"
#include "tuner/search/search.hpp"

namespace lwstune {
namespace {

constexpr size_t pairs_a_generation = 24;
constexpr double step = 0.35;
// What spending all of ACL normal's cost is held against the speed of the picks.
constexpr double cost_weight = 0.3;
// Pulls towards the present beliefs, so that few recordings cannot lead far astray.
constexpr double caution = 0.00003;

struct Case {
  Problem problem;
  Landscape sampled;
  std::map<Size, double> shares;
};

// Offsets from the present strategy: added to effects, multiplied into the rest.
using Genes = std::vector<double>;
constexpr size_t gene_count = 2 * (2 * trait_count + 5) + 1;

Strategy express(const Problem& problem, const Genes& genes) {
  Strategy strategy = strategy_for(problem, Level::normal);
  auto gene = genes.begin();
  for (Beliefs* beliefs : {&strategy.sparse, &strategy.full}) {
    for (double& effect : beliefs->effect) effect += 0.15 * *gene++;
    for (double& doubt : beliefs->doubt) doubt *= std::exp(*gene++);
    for (double* part : {&beliefs->shape_doubt, &beliefs->shape_reach, &beliefs->axis_doubt,
                         &beliefs->axis_reach, &beliefs->own_doubt}) {
      *part *= std::exp(*gene++);
    }
  }
  strategy.effort.least_worth *= std::exp(*gene);
  return strategy;
}

class Calibration {
 public:
  void add(const Recording& sampled, const Recording& judged) {
    const Rule& acl = *std::ranges::find(rules(), "acl-normal", &Rule::name);
    for (const RecordedLaunch& launch : sampled.launches) {
      if (is_set_aside(launch.kernel)) continue;
      Case one{recorded_problem(sampled.device, launch.shape, launch.landscape), launch.landscape};
      const Landscape& twin = twin_of(launch, judged);
      for (const Timing& timing : twin.timings)
        one.shares[timing.local] = ratio(twin.best_time(), median(timing.samples));
      RecordedMeter meter(one.sampled, 1);
      Bill bill;
      bill.run(acl, one.problem, meter, 1);
      acl_cost_ += cost_of(one.problem, bill.sizes.size(), bill.launches, bill.device_time);
      cases_.push_back(std::move(one));
    }
  }

  void run(int generations) {
    Genes genes(gene_count);
    for (int generation = 0; generation < generations; ++generation) {
      if (generation % 20 == 0) report(genes);
      auto other_half =
          std::async(std::launch::async, &Calibration::slope, this, genes, random_.next());
      const Genes first = slope(genes, random_.next());
      const Genes second = other_half.get();
      const double rate = 0.6 * (1 - 0.8 * generation / generations);
      for (size_t at = 0; at < gene_count; ++at) genes[at] += rate * (first[at] + second[at]);
    }
    report(genes);
    const Strategy strategy = express(cases_.front().problem, genes);
    for (const Beliefs& it : {strategy.sparse, strategy.full}) {
      fmt::print("{{{{{:.2f}}}, {{{:.2f}}}, {:.3f}, {:.1f}, {:.3f}, {:.1f}, {:.3f}}}\n",
                 fmt::join(it.effect, ", "), fmt::join(it.doubt, ", "), it.shape_doubt,
                 it.shape_reach, it.axis_doubt, it.axis_reach, it.own_doubt);
    }
    fmt::print("least_worth {:.5f}\n", strategy.effort.least_worth);
  }

 private:
  struct Score {
    double log_share = 0;
    double shortfall = 0;  // Beyond the first 7%, since no launch should be far off.
    double cost = 0;
    double value() const { return log_share - 2 * shortfall - cost_weight * cost; }
  };

  static Duration cost_of(const Problem& problem, size_t sizes, size_t launches, Duration time) {
    return time + launch_overhead * static_cast<int64_t>(launches) +
           new_size_cost(problem) * static_cast<int64_t>(sizes);
  }

  Score score(const Genes& genes, uint64_t seed, int rounds) const {
    Score score;
    Random random(seed);
    const double count = static_cast<double>(cases_.size()) * rounds;
    for (int round = 0; round < rounds; ++round) {
      for (const Case& one : cases_) {
        RecordedMeter meter(one.sampled, random.next());
        const Finding found =
            search(one.problem, meter, Level::normal, 1, express(one.problem, genes));
        const Landscape& run = found.landscape;
        const double loss = -std::log(one.shares.at(found.local));
        score.log_share -= loss / count;
        score.shortfall += std::max(0.0, loss - 0.07) / count;
        score.cost +=
            ratio(cost_of(one.problem, run.timings.size(), run.launches(), run.device_time()),
                  acl_cost_) /
            rounds;
      }
    }
    return score;
  }

  // Of unit length or less, from mirrored trials on the same samples.
  Genes slope(const Genes& genes, uint64_t seed) const {
    Random random(seed);
    Genes total(gene_count);
    double squares = 1e-12;
    for (size_t pair = 0; pair < pairs_a_generation / 2; ++pair) {
      Genes way(gene_count);
      for (double& part : way)
        part = std::sqrt(-2 * std::log(1 - random.unit())) *
               std::cos(2 * std::numbers::pi * random.unit());
      const uint64_t samples = random.next();
      double rise = 0;
      for (const double sign : {1, -1}) {
        Genes trial = genes;
        for (size_t at = 0; at < gene_count; ++at) trial[at] += sign * step * way[at];
        rise += sign * score(trial, samples, 1).value();
        for (const double gene : trial) rise -= sign * caution * gene * gene;
      }
      for (size_t at = 0; at < gene_count; ++at) total[at] += rise * way[at];
      squares += rise * rise;
    }
    for (double& part : total) part /= std::sqrt(squares * gene_count) * 2;
    return total;
  }

  void report(const Genes& genes) const {
    const Score now = score(genes, 1, 10);
    fmt::print(stderr, "share {:.4f}, shortfall {:.4f}, cost {:.3f} of ACL normal's\n",
               std::exp(now.log_share), now.shortfall, now.cost);
  }

  std::vector<Case> cases_;
  Duration acl_cost_{};
  Random random_{1};
};

}  // namespace
}  // namespace lwstune

int main(int argc, char** argv) try {
  if (argc < 4 || argc % 2 != 0)
    lwstune::fail("usage: calibrate GENERATIONS SAMPLED.json JUDGE.json...");
  lwstune::Calibration calibration;
  for (int at = 2; at < argc; at += 2) {
    calibration.add(lwstune::read_recording(argv[at]), lwstune::read_recording(argv[at + 1]));
  }
  calibration.run(std::stoi(argv[1]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
