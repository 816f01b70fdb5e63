// Fits the search's priors by an evolution strategy, and prints tuner/search/priors.hpp.
//   calibrate [RECORDINGS_FOLDER [GENERATIONS]]
// It starts from a neutral prior and is seeded, so the same recordings give the same numbers. It
// never sees the kernels that are set aside.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <future>

#include "bench/tally.hpp"
#include "store/formats/recording.hpp"
#include "tuner/search/recorded_meter.hpp"
#include "tuner/search/search.hpp"

namespace lwstune {
namespace {

constexpr int usual_generations = 80;
constexpr size_t pairs_a_generation = 32;
constexpr double step = 0.35;
// What spending all of ACL normal's cost is held against the speed of the picks.
constexpr double cost_weight = 0.1;
// Pulls towards the neutral prior, so that few recordings cannot lead far astray.
constexpr double caution = 0.0002;

struct Case {
  Problem problem;
  Landscape sampled;
  std::map<Candidate, double> shares;
};

// Every trait costs a little speed, by an amount that is not known.
Prior neutral_prior() {
  Prior prior{.shape_spread = 0.1,
              .shape_reach = 2.5,
              .axis_spread = 0.1,
              .axis_reach = 3,
              .own_spread = 0.03};
  for (const auto& [name, trait] : all_traits) {
    prior.effect.*trait = -0.1;
    prior.spread.*trait = 0.15;
  }
  prior.effect.constant = 0.85;
  return prior;
}

// Offsets from the neutral prior: added to effects, and multiplied into the rest.
using Genes = std::vector<double>;
constexpr size_t gene_count = 2 * (2 * std::size(all_traits) + std::size(all_scales));

Strategy express(const Problem& problem, const Genes& genes) {
  Strategy strategy = strategy_for(problem, Level::normal);
  auto gene = genes.begin();
  for (Prior* prior : {&strategy.sparse, &strategy.full}) {
    *prior = neutral_prior();
    for (const auto& [name, trait] : all_traits) {
      prior->effect.*trait += 0.15 * *gene++;
      prior->spread.*trait *= std::exp(*gene++);
    }
    for (const auto& [name, scale] : all_scales) prior->*scale *= std::exp(*gene++);
  }
  return strategy;
}

void print_prior(const std::string& name, const Prior& prior) {
  fmt::print("constexpr Prior {}{{", name);
  for (const auto& [part, numbers] :
       {std::pair{"effect", prior.effect}, {"spread", prior.spread}}) {
    std::vector<std::string> members;
    for (const auto& [trait, member] : all_traits)
      members.push_back(fmt::format(".{} = {:.2f}", trait, numbers.*member));
    fmt::print(".{} = {{{}}}, ", part, fmt::join(members, ", "));
  }
  for (const auto& [scale, member] : all_scales) fmt::print(".{} = {:.3f}, ", scale, prior.*member);
  fmt::print("}};\n\n");
}

class Calibration {
 public:
  void add(const RecordedTimings& sampled, const RecordedTimings& judged) {
    const Rule& acl = *std::ranges::find(rules(), "acl-normal", &Rule::name);
    for (const RecordedLaunch& launch : sampled.launches) {
      if (is_set_aside(launch.kernel)) continue;
      Case one{recorded_problem(sampled.device, launch.shape, launch.landscape), launch.landscape};
      const Landscape& twin = twin_of(launch, judged);
      for (const Timing& timing : twin.timings)
        one.shares[timing.candidate] = ratio(twin.best_time(), median(timing.samples));
      RecordedMeter meter(one.sampled, 1);
      Bill bill;
      bill.run(acl, one.problem, meter, 1);
      acl_cost_ += cost_of(one.problem, bill.sizes.size(), bill.launches, bill.device_time);
      cases_.push_back(std::move(one));
    }
  }

  void run(const std::string& device, int generations) {
    Genes genes(gene_count);
    for (int generation = 0; generation < generations; ++generation) {
      if (generation % 20 == 0) report(genes);
      std::vector<std::future<Trial>> trials;
      while (trials.size() < pairs_a_generation)
        trials.push_back(
            std::async(std::launch::async, &Calibration::try_step, this, genes, random_.next()));
      Genes slope(gene_count);
      double squares = 1e-12;
      for (std::future<Trial>& trial : trials) {
        const auto [way, rise] = trial.get();
        for (size_t at = 0; at < gene_count; ++at) slope[at] += rise * way[at];
        squares += rise * rise;
      }
      const double rate = 0.6 * (1 - 0.8 * generation / generations);
      for (size_t at = 0; at < gene_count; ++at)
        genes[at] += rate * slope[at] / std::sqrt(squares * gene_count);
    }
    report(genes);
    const Strategy strategy = express(cases_.front().problem, genes);
    print_prior(device + "_sparse", strategy.sparse);
    print_prior(device + "_full", strategy.full);
  }

 private:
  struct Trial {
    Genes way;
    double rise = 0;
  };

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
        const SearchResult found =
            search(one.problem, meter, Level::normal, 1, express(one.problem, genes));
        const Landscape& run = found.landscape;
        const double loss = -std::log(one.shares.at(found.candidate));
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

  // A random step and its mirror image, on the same samples.
  Trial try_step(const Genes& genes, uint64_t seed) const {
    Random random(seed);
    Trial trial{Genes(gene_count)};
    for (double& part : trial.way) part = random.normal();
    const uint64_t samples = random.next();
    for (const double sign : {1, -1}) {
      Genes moved = genes;
      for (size_t at = 0; at < gene_count; ++at) moved[at] += sign * step * trial.way[at];
      trial.rise += sign * score(moved, samples, 1).value();
      for (const double gene : moved) trial.rise -= sign * caution * gene * gene;
    }
    return trial;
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
  using namespace lwstune;
  const fs::path folder = argc > 1 ? argv[1] : LWSTUNE_SOURCE_DIR "/bench/recordings";
  fmt::print(
      "// Fitted by bench/calibrate to bench/recordings; docs/search.md has the command.\n#pragma "
      "once\n\n#include \"tuner/search/strategy.hpp\"\n\nnamespace lwstune {{\n\n");
  for (const auto& [device, names] :
       {std::pair{"gpu", "h100 h200-calibration"}, {"cpu", "pocl pocl-calibration"}}) {
    Calibration calibration;
    for (const std::string& name : words(names))
      calibration.add(read_recording(folder / (name + ".json")),
                      read_recording(folder / (name + "-judge.json")));
    calibration.run(device, argc > 2 ? std::stoi(argv[2]) : usual_generations);
  }
  fmt::print("}}  // namespace lwstune\n");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
