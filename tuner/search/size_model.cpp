// The model is a Gaussian process over a local work size's *speed*: the best time so far divided by
// its own time. Unlike log(time), speed spreads out the sizes near the best and lumps the slow ones
// together near zero. A size's traits give its prior mean, and sizes of similar shape are
// correlated.
#include "tuner/search/size_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/statistics.hpp"

namespace lwstune {
namespace {

// A sample's worth is judged as if this many were to follow, since one alone seldom settles it.
constexpr double lookahead_samples = 3;
// Launches quicker than this are sampled more readily, and slower ones less.
constexpr double usual_cost_ns = 50'000;

double real(size_t number) {
  return static_cast<double>(number);
}

// How far `value` is below `enough`, on a log scale: 0 from `enough` up, and nearly 1 at 1.
double short_of(double value, double enough) {
  return value < enough ? std::log2(enough / value) / std::log2(2 * enough) : 0;
}

PerTrait traits_of(const Size& local, const Problem& problem) {
  const double items = real(local.items());
  const double lanes = real(std::max<size_t>(problem.preferred_multiple, 2));
  const double groups = real(problem.global.items()) / items;
  const double units = problem.compute_units;
  // Any axis may be the one along which memory is contiguous. This scores how short a run 32
  // consecutive work-items cover along an axis.
  const auto short_run = [&](unsigned axis, double inner, double enough) {
    const double run = std::min(real(local[axis]), std::max(1.0, 32 / inner));
    return short_of(run, std::min(real(problem.global[axis]), enough));
  };
  const double idle_lanes = 1 - items / (std::ceil(items / lanes) * lanes);
  const double idle_units = 1 - groups / (std::ceil(groups / units) * units);
  const double ragged_rows =
      local[0] == problem.global[0] ? 0 : 1 - std::log2(real(std::gcd(local[0], size_t{8}))) / 3;
  const double deep_group = std::log2(real(local[2])) / 5;
  return {.constant = 1,
          .idle_lanes = idle_lanes,
          .x_under_32 = short_run(0, 1, 32),
          .x_under_8 = short_run(0, 1, 8),
          .y_under_8 = short_run(1, real(local[0]), 8),
          .z_under_8 = short_run(2, real(local[0] * local[1]), 8),
          .few_items = short_of(items, 64),
          .idle_units = idle_units,
          .ragged_rows = ragged_rows,
          .deep = deep_group,
          .many_items = std::min(items / 256, 1 + std::log2(1 + items / 256) / 2)};
}

// Interpolates between the sparse and the full prior, by work-items per compute unit.
Prior blend(const Problem& problem, const Strategy& strategy) {
  const double per_unit = real(problem.global.items()) / problem.compute_units;
  const double fullness = std::clamp(std::log2(per_unit / 128) / 4, 0.0, 1.0);
  Prior prior = strategy.sparse;
  const Prior& full = strategy.full;
  for (const auto& [name, trait] : all_traits) {
    prior.effect.*trait = std::lerp(prior.effect.*trait, full.effect.*trait, fullness);
    prior.spread.*trait = std::lerp(prior.spread.*trait, full.spread.*trait, fullness);
  }
  for (const auto& [name, part] : all_scales) {
    prior.*part = std::lerp(prior.*part, full.*part, fullness);
  }
  return prior;
}

double square(double value) {
  return value * value;
}

// A rational quadratic covariance: cheap, and long-tailed, so a few samples inform distant sizes.
double likeness(double squared_distance, double reach) {
  return 1 / (1 + squared_distance / square(reach));
}

}  // namespace

SizeModel::SizeModel(const Problem& problem, const Strategy& strategy)
    : prior_(blend(problem, strategy)),
      most_samples_(strategy.effort.most_samples),
      new_size_ns_(static_cast<double>(new_size_cost(problem).count())) {
  points_.reserve(problem.candidates.size());
  for (const Candidate& candidate : problem.candidates) {
    const Size& local = candidate.local;
    const double groups = real(problem.global.items()) / real(local.items());
    Point point{{std::log2(real(local[0])), std::log2(real(local[1])), std::log2(real(local[2]))},
                traits_of(local, problem),
                strategy.timing.floor_ns + groups * strategy.timing.group_ns};
    point.place[3] = point.place[0] + point.place[1] + point.place[2];
    for (const auto& [name, trait] : all_traits) {
      point.expected += point.traits.*trait * prior_.effect.*trait;
      point.traits.*trait *= prior_.spread.*trait;
    }
    points_.push_back(std::move(point));
    points_.back().fit.variance = covariance(points_.back(), points_.back());
  }
}

double SizeModel::covariance(const Point& a, const Point& b) const {
  std::array<double, 4> apart{};
  for (size_t at = 0; at < apart.size(); ++at) apart[at] = square(a.place[at] - b.place[at]);
  const double by_axes =
      likeness(apart[0], prior_.axis_reach) + likeness(apart[3], prior_.axis_reach);
  const double by_shape = likeness(apart[0] + apart[1] + apart[2] + apart[3], prior_.shape_reach);
  double by_traits = 0;
  for (const auto& [name, trait] : all_traits) by_traits += a.traits.*trait * b.traits.*trait;
  return by_traits + square(prior_.axis_spread) * by_axes + square(prior_.shape_spread) * by_shape +
         (&a == &b ? square(prior_.own_spread) : 0);
}

double SizeModel::best_ns() const {
  double best = HUGE_VAL;
  for (const size_t index : observed_) {
    if (points_[index].is_open) best = std::min(best, points_[index].ns);
  }
  return best;
}

void SizeModel::observe(size_t index, Duration time, size_t samples, double noise) {
  Point& seen = points_[index];
  if (!seen.is_open) return;
  seen.ns = static_cast<double>(time.count());
  seen.samples += samples;
  // Lower the bound if this launch beat it by more than the 10% that is allowed for noise.
  bound_scale_ = std::min(bound_scale_, 1.1 * seen.ns / std::max(seen.least_ns, 1.0));
  process_.observe(seen.fit, square(noise) / real(samples));
  observed_.push_back(index);
  const double best = best_ns();
  for (Point& point : points_) {
    if (point.samples == 0 && point.least_ns * bound_scale_ > 2 * best) point.is_open = false;
    if (point.is_open)
      process_.condition(point.fit,
                         [&](size_t k) { return covariance(point, points_[observed_[k]]); });
  }
}

// The predicted speed of every size. Speeds are relative to the best time, so none is cached.
std::vector<double> SizeModel::speeds(double best) {
  std::vector<std::optional<double>> values;
  for (const size_t index : observed_) {
    const Point& point = points_[index];
    values.push_back(point.is_open ? std::optional(best / point.ns - point.expected)
                                   : std::nullopt);
  }
  process_.set_values(values);
  std::vector<double> all;
  all.reserve(points_.size());
  for (const Point& point : points_)
    all.push_back(point.is_open ? point.expected + process_.mean(point.fit) : 0);
  return all;
}

Proposals SizeModel::propose(double noise) {
  const double best = best_ns();
  const std::vector<double> speed = speeds(best);
  Proposals proposals;
  double runner_up = -HUGE_VAL;
  double least_ns = HUGE_VAL;
  for (size_t index = 0; index < points_.size(); ++index) {
    if (!points_[index].is_open) continue;
    least_ns = std::min(least_ns, points_[index].least_ns);
    if (points_[index].samples == 0) continue;
    const bool leads = !proposals.leader || speed[index] > speed[*proposals.leader];
    if (proposals.leader) runner_up = std::max(runner_up, speed[leads ? *proposals.leader : index]);
    if (leads) proposals.leader = index;
  }

  const auto overhead = static_cast<double>(launch_overhead.count());
  const double usual = best + overhead + new_size_ns_;
  const double cost_factor = new_size_ns_ > 0 ? 1 : std::clamp(usual_cost_ns / usual, 0.4, 2.0);
  for (size_t index = 0; index < points_.size(); ++index) {
    const Point& point = points_[index];
    if (!point.is_open || point.samples >= most_samples_) continue;
    // Before the first sample, prefer sizes that make fewer work-groups.
    double worth = speed[index] - (least_ns > 0 ? 0.1 * std::log2(point.least_ns / least_ns) : 0);
    if (proposals.leader) {
      const double top = speed[*proposals.leader];
      const double shift =
          point.fit.variance / std::sqrt(point.fit.variance + square(noise) / lookahead_samples);
      double gain =
          expected_excess(index == proposals.leader ? runner_up - top : speed[index] - top, shift);
      // No launch is faster than the device can start its work-groups, which caps the gain.
      const double ceiling = std::max(top, best / std::max(point.least_ns * bound_scale_, 1.0));
      if (point.samples == 0) gain -= expected_excess(speed[index] - ceiling, shift);
      if (gain <= 0) continue;
      const double cost = best / std::clamp(speed[index], 0.1, 1.0) + overhead +
                          (point.samples == 0 ? new_size_ns_ : 0);
      worth = gain * cost_factor * usual / cost;
    }
    std::optional<Proposal>& chosen = point.samples == 0 ? proposals.fresh : proposals.again;
    if (!chosen || worth > chosen->worth) chosen = {index, worth};
  }
  return proposals;
}

}  // namespace lwstune
