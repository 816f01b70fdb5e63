// Reading guide. The model is a Gaussian process over a size's *speed*: the best time so far over
// its own. Speed tells 2% from 4% near the top and lumps the hopeless together near zero, which a
// logarithm would not. A size is expected to be as fast as its traits suggest, give or take what it
// shares with its neighbours. Each observation adds one column to a Cholesky factor, so a step
// costs a pass over the candidates.
#include "tuner/search/model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/statistics.hpp"

namespace lwstune {
namespace {

// A sample's worth is judged as if this many were to follow, since one alone seldom settles it.
constexpr double foresight = 3;
// Launches quicker than this get more samples for the same promise, and slower ones fewer.
constexpr double usual_cost_ns = 50'000;

double real(size_t number) {
  return static_cast<double>(number);
}

// 0 at `enough`, and nearly 1 at a single item.
double short_of(double value, double enough) {
  return value < enough ? std::log2(enough / value) / std::log2(2 * enough) : 0;
}

// Each is 0 for a size without the trait and about 1 for one that has it in full.
Traits traits_of(const Size& local, const Problem& problem) {
  const double items = real(local.items());
  const double lanes = real(std::max<size_t>(problem.preferred_multiple, 2));
  const double groups = real(problem.global.items()) / items;
  const double units = problem.compute_units;
  // Any axis may be the one along which memory is contiguous. This is how far 32 neighbouring
  // items get along it.
  const auto short_run = [&](unsigned axis, double inner, double enough) {
    const double run = std::min(real(local[axis]), std::max(1.0, 32 / inner));
    return short_of(run, std::min(real(problem.global[axis]), enough));
  };
  const double idle_lanes = 1 - items / (std::ceil(items / lanes) * lanes);
  const double idle_units = 1 - groups / (std::ceil(groups / units) * units);
  const double ragged_rows =
      local[0] == problem.global[0] ? 0 : 1 - std::log2(real(std::gcd(local[0], size_t{8}))) / 3;
  const double deep_group = std::log2(real(local[2])) / 5;
  return {1,
          idle_lanes,
          short_run(0, 1, 32),
          short_run(0, 1, 8),
          short_run(1, real(local[0]), 8),
          short_run(2, real(local[0] * local[1]), 8),
          short_of(items, 64),
          idle_units,
          ragged_rows,
          deep_group,
          std::min(items / 256, 1 + std::log2(1 + items / 256) / 2)};
}

Beliefs blend(const Problem& problem, const Strategy& strategy) {
  const double per_unit = real(problem.global.items()) / problem.compute_units;
  const double fullness = std::clamp(std::log2(per_unit / 128) / 4, 0.0, 1.0);
  Beliefs beliefs = strategy.sparse;
  const Beliefs& full = strategy.full;
  for (size_t at = 0; at < trait_count; ++at) {
    beliefs.effect[at] = std::lerp(beliefs.effect[at], full.effect[at], fullness);
    beliefs.doubt[at] = std::lerp(beliefs.doubt[at], full.doubt[at], fullness);
  }
  for (const auto part : {&Beliefs::shape_doubt, &Beliefs::shape_reach, &Beliefs::axis_doubt,
                          &Beliefs::axis_reach, &Beliefs::own_doubt}) {
    beliefs.*part = std::lerp(beliefs.*part, full.*part, fullness);
  }
  return beliefs;
}

double square(double value) {
  return value * value;
}

// A rational quadratic: cheap, and with the long tails that few samples need.
double likeness(double squared_distance, double reach) {
  return 1 / (1 + squared_distance / square(reach));
}

}  // namespace

Model::Model(const Problem& problem, const Strategy& strategy)
    : beliefs_(blend(problem, strategy)),
      most_samples_(strategy.effort.most_samples),
      new_size_ns_(static_cast<double>(new_size_cost(problem).count())) {
  points_.reserve(problem.candidates.size());
  for (const Size& local : problem.candidates) {
    const double groups = real(problem.global.items()) / real(local.items());
    Point point{{std::log2(real(local[0])), std::log2(real(local[1])), std::log2(real(local[2]))},
                traits_of(local, problem),
                strategy.clockwork.floor_ns + groups * strategy.clockwork.group_ns};
    point.place[3] = point.place[0] + point.place[1] + point.place[2];
    for (size_t at = 0; at < trait_count; ++at) {
      point.expected += point.traits[at] * beliefs_.effect[at];
      point.traits[at] *= beliefs_.doubt[at];
    }
    points_.push_back(std::move(point));
    points_.back().variance = covariance(points_.back(), points_.back());
  }
}

double Model::covariance(const Point& a, const Point& b) const {
  std::array<double, 4> apart{};
  for (size_t at = 0; at < apart.size(); ++at) apart[at] = square(a.place[at] - b.place[at]);
  const double by_axes =
      likeness(apart[0], beliefs_.axis_reach) + likeness(apart[3], beliefs_.axis_reach);
  const double by_shape = likeness(apart[0] + apart[1] + apart[2] + apart[3], beliefs_.shape_reach);
  return std::inner_product(a.traits.begin(), a.traits.end(), b.traits.begin(), 0.0) +
         square(beliefs_.axis_doubt) * by_axes + square(beliefs_.shape_doubt) * by_shape +
         (&a == &b ? square(beliefs_.own_doubt) : 0);
}

double Model::best_ns() const {
  double best = HUGE_VAL;
  for (const Observation& seen : observations_) {
    if (points_[seen.index].is_open) best = std::min(best, points_[seen.index].ns);
  }
  return best;
}

void Model::observe(size_t index, Duration time, size_t samples, double noise) {
  Point& seen = points_[index];
  if (!seen.is_open) return;
  seen.ns = static_cast<double>(time.count());
  seen.samples += samples;
  // One sample proves little: a tenth is allowed for its noise.
  haste_ = std::min(haste_, 1.1 * seen.ns / std::max(seen.least_ns, 1.0));
  const size_t earlier = observations_.size();
  const double pivot = std::sqrt(seen.variance + square(noise) / real(samples));
  observations_.push_back({index, pivot});
  const double best = best_ns();
  for (Point& point : points_) {
    if (point.samples == 0 && point.least_ns * haste_ > 2 * best) point.is_open = false;
    if (!point.is_open) continue;
    const double factor =
        (covariance(point, seen) - dot(point.factors, seen.factors, earlier)) / pivot;
    point.factors.push_back(factor);
    point.variance = std::max(point.variance - square(factor), 1e-12);
  }
}

// Speeds are relative to the best, which moves, so they are worked out afresh.
std::vector<double> Model::speeds(double best) const {
  std::vector<double> surprises;
  const auto predicted = [&](const Point& point) {
    return point.expected + dot(point.factors, surprises, surprises.size());
  };
  for (const auto& [index, pivot] : observations_) {
    const Point& point = points_[index];
    surprises.push_back(point.is_open ? (best / point.ns - predicted(point)) / pivot : 0);
  }
  std::vector<double> all;
  all.reserve(points_.size());
  for (const Point& point : points_) all.push_back(point.is_open ? predicted(point) : 0);
  return all;
}

Advice Model::advise(double noise) const {
  const double best = best_ns();
  const std::vector<double> speed = speeds(best);
  Advice advice;
  double runner_up = -HUGE_VAL;
  double least_ns = HUGE_VAL;
  for (size_t index = 0; index < points_.size(); ++index) {
    if (!points_[index].is_open) continue;
    least_ns = std::min(least_ns, points_[index].least_ns);
    if (points_[index].samples == 0) continue;
    const bool leads = !advice.leader || speed[index] > speed[*advice.leader];
    if (advice.leader) runner_up = std::max(runner_up, speed[leads ? *advice.leader : index]);
    if (leads) advice.leader = index;
  }

  const auto overhead = static_cast<double>(launch_overhead.count());
  const double usual = best + overhead + new_size_ns_;
  const double thrift = new_size_ns_ > 0 ? 1 : std::clamp(usual_cost_ns / usual, 0.4, 2.0);
  for (size_t index = 0; index < points_.size(); ++index) {
    const Point& point = points_[index];
    if (!point.is_open || point.samples >= most_samples_) continue;
    // With nothing measured, fewer groups are the safer start.
    double worth = speed[index] - (least_ns > 0 ? 0.1 * std::log2(point.least_ns / least_ns) : 0);
    if (advice.leader) {
      const double top = speed[*advice.leader];
      const double shift = point.variance / std::sqrt(point.variance + square(noise) / foresight);
      double gain =
          expected_excess(index == advice.leader ? runner_up - top : speed[index] - top, shift);
      // No size is faster than the device can start its groups.
      const double ceiling = std::max(top, best / std::max(point.least_ns * haste_, 1.0));
      if (point.samples == 0) gain -= expected_excess(speed[index] - ceiling, shift);
      if (gain <= 0) continue;
      const double cost = best / std::clamp(speed[index], 0.1, 1.0) + overhead +
                          (point.samples == 0 ? new_size_ns_ : 0);
      worth = gain * thrift * usual / cost;
    }
    std::optional<Proposal>& chosen = point.samples == 0 ? advice.fresh : advice.again;
    if (!chosen || worth > chosen->worth) chosen = {index, worth};
  }
  return advice;
}

}  // namespace lwstune
