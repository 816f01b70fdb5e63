// Reading guide. The model is a Gaussian process over a size's *speed*: the best time so far over
// its own. Speed tells 2% from 4% near the top and lumps the hopeless together near zero, which a
// logarithm would not. A size is expected to be as fast as its traits suggest, give or take what it
// shares with its neighbours. Each measurement adds one column to a Cholesky factor, so a step
// costs a pass over the candidates.

#include "tuner/search/model.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace lwstune {
Beliefs gpu_beliefs{{0.85, -0.3, -0.15, -0.5, -0.3, -0.03, -0.05},
                    {0.1, 0.2, 0.3, 0.3, 0.3, 0.05, 0.15},
                    0.1,
                    2.0,
                    0.08,
                    2.0,
                    0.02,
                    0.5};
Beliefs cpu_beliefs{{0.85, -0.2, -0.3, -0.3, -0.5, -0.03, -0.05},
                    {0.1, 0.2, 0.3, 0.3, 0.3, 0.05, 0.15},
                    0.1,
                    2.0,
                    0.08,
                    2.0,
                    0.04,
                    0};
namespace {

double real(size_t number) {
  return static_cast<double>(number);
}

// Each is 0 for a size without the trait and about 1 for one that has it in full.
std::array<double, trait_count> traits_of(const Size& local, const Problem& problem) {
  const double items = real(local.items());
  const double lanes = real(std::max<size_t>(problem.preferred_multiple, 2));
  const double groups = real(problem.global.items()) / items;
  const double units = problem.compute_units;
  const double widest = std::min(real(problem.global[0]), std::max(lanes, 32.0));
  const auto short_of = [](double value, double enough) {
    return value < enough ? std::log2(enough / value) / std::log2(2 * enough) : 0;
  };
  const double idle_lanes = 1 - items / (std::ceil(items / lanes) * lanes);
  const double narrow_rows = short_of(real(local[0]), widest);
  const double small_group = short_of(items, 128);
  const double idle_units = 1 - groups / (std::ceil(groups / units) * units);
  const double ragged_rows = 1 - std::log2(real(std::gcd(local[0], size_t{8}))) / 3;
  const double deep_group = std::log2(real(local[2])) / 5;
  return {1, idle_lanes, narrow_rows, small_group, idle_units, ragged_rows, deep_group};
}

// Matérn 3/2, rough enough for the cliffs that caches make.
double likeness(double distance) {
  const double scaled = std::numbers::sqrt3 * std::abs(distance);
  return (1 + scaled) * std::exp(-scaled);
}

// How far a normal value is expected to end up above a bar that is `lead` below its mean.
double expected_excess(double lead, double deviation) {
  const double z = lead / deviation;
  return lead * std::erfc(-z / std::numbers::sqrt2) / 2 +
         deviation * std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
}

double dot(const std::vector<double>& a, const std::vector<double>& b, size_t count) {
  return std::inner_product(a.data(), a.data() + count, b.data(), 0.0);
}

}  // namespace

Model::Model(const Problem& problem)
    : beliefs_(problem.type == DeviceType::cpu ? cpu_beliefs : gpu_beliefs),
      group_ns_(beliefs_.group_ns) {
  points_.reserve(problem.candidates.size());
  for (const Size& local : problem.candidates) {
    Point point{{std::log2(real(local[0])), std::log2(real(local[1])), std::log2(real(local[2])),
                 std::log2(real(local.items()))},
                traits_of(local, problem),
                real(problem.global.items()) / real(local.items())};
    point.expected =
        std::inner_product(point.traits.begin(), point.traits.end(), beliefs_.effect.begin(), 0.0);
    point.variance = covariance(point, point) + beliefs_.own_doubt * beliefs_.own_doubt;
    points_.push_back(std::move(point));
  }
}

double Model::covariance(const Point& a, const Point& b) const {
  double by_traits = 0;
  for (size_t at = 0; at < trait_count; ++at) {
    by_traits += beliefs_.doubt[at] * beliefs_.doubt[at] * a.traits[at] * b.traits[at];
  }
  double squares = 0;
  for (size_t at = 0; at < a.place.size(); ++at) squares += std::pow(a.place[at] - b.place[at], 2);
  const double by_axes = likeness((a.place[0] - b.place[0]) / beliefs_.axis_reach) +
                         likeness((a.place[3] - b.place[3]) / beliefs_.axis_reach);
  return by_traits + beliefs_.axis_doubt * beliefs_.axis_doubt * by_axes +
         beliefs_.shape_doubt * beliefs_.shape_doubt *
             likeness(std::sqrt(squares) / beliefs_.shape_reach);
}

void Model::observe(size_t index, Duration time) {
  const size_t earlier = observations_.size();
  const Point& seen = points_[index];
  const double pivot = std::sqrt(seen.variance);
  exclude(index);
  for (Point& point : points_) {
    if (!point.is_open) continue;
    const double factor =
        (covariance(point, seen) - dot(point.factors, seen.factors, earlier)) / pivot;
    point.factors.push_back(factor);
    point.variance -= factor * factor;
  }
  observations_.push_back({index, time, pivot});
  group_ns_ = std::min(group_ns_, static_cast<double>(time.count()) / seen.groups);
}

std::optional<Proposal> Model::propose(Duration best) const {
  // Speeds are relative to the best, which moves, so the surprises are worked out afresh.
  std::vector<double> surprises;
  for (const auto& [index, time, pivot] : observations_) {
    const Point& point = points_[index];
    const double predicted = point.expected + dot(point.factors, surprises, surprises.size());
    surprises.push_back((ratio(best, time) - predicted) / pivot);
  }
  const auto best_ns = static_cast<double>(best.count());
  const auto overhead_ns = static_cast<double>(launch_overhead.count());
  std::optional<Proposal> chosen;
  for (size_t index = 0; index < points_.size(); ++index) {
    const Point& point = points_[index];
    if (!point.is_open) continue;
    const double speed = point.expected + dot(point.factors, surprises, surprises.size());
    double worth = speed;
    if (best > Duration{}) {
      // No size is faster than the device can start its groups.
      const double ceiling = best_ns / std::max(point.groups * group_ns_, 1.0);
      if (ceiling <= 1) continue;
      const double deviation = std::sqrt(point.variance);
      const double gain =
          expected_excess(speed - 1, deviation) - expected_excess(speed - ceiling, deviation);
      worth =
          gain * (best_ns + overhead_ns) / (best_ns / std::clamp(speed, 0.1, 1.0) + overhead_ns);
    }
    if (!chosen || worth > chosen->worth) chosen = {index, worth};
  }
  return chosen;
}

}  // namespace lwstune
