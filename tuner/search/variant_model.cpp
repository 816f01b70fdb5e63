#include "tuner/search/variant_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/statistics.hpp"

namespace lwstune {
namespace {

// The share of the variance in speed that similar variants do not predict, as from register spills.
constexpr double roughness = 0.02;
// The prior standard deviation of log(weight).
constexpr double weight_spread = 1.5;
constexpr double weight_step = 2;

}  // namespace

// The Matérn covariance of order 3/2.
double VariantModel::covariance(const Features& a, const Features& b) const {
  double squares = 0;
  for (size_t at = 0; at < a.size(); ++at)
    squares += weights_[at] * (a[at] - b[at]) * (a[at] - b[at]);
  const double distance = std::sqrt(3 * squares);
  return (1 + distance) * std::exp(-distance);
}

GaussianProcess::Point VariantModel::conditioned(const Features& point) const {
  GaussianProcess::Point fit;
  fit.factors.reserve(points_.size());
  process_.condition(fit, [&](size_t k) { return covariance(point, points_[k]); });
  return fit;
}

double VariantModel::factorize() {
  process_ = {};
  for (const Features& point : points_) process_.observe(conditioned(point), roughness);
  process_.set_values({scores_.begin(), scores_.end()});
  double likelihood = process_.log_likelihood();
  for (const double weight : weights_)
    likelihood -= std::pow(std::log(weight) / weight_spread, 2) / 2;
  return likelihood;
}

void VariantModel::fit(std::vector<Features> points, std::vector<double> speeds, bool relearn) {
  points_ = std::move(points);
  scores_ = std::move(speeds);
  const auto count = static_cast<double>(scores_.size());
  const double mean = std::accumulate(scores_.begin(), scores_.end(), 0.0) / count;
  for (double& score : scores_) score -= mean;
  const double deviation = std::max(1e-9, std::sqrt(dot(scores_, scores_, scores_.size()) / count));
  for (double& score : scores_) score /= deviation;
  best_ = std::ranges::max(scores_);

  double likeliest = factorize();
  if (!relearn) return;
  for (double& weight : weights_) {
    for (const double step : {weight_step, 1 / weight_step}) {
      weight *= step;
      const double likelihood = factorize();
      if (likelihood > likeliest) {
        likeliest = likelihood;
        break;
      }
      weight /= step;
    }
  }
  factorize();
}

void VariantModel::assume(const Features& point) {
  scores_.push_back(process_.mean(conditioned(point)));
  points_.push_back(point);
  best_ = std::max(best_, scores_.back());
  factorize();
}

double VariantModel::expected_improvement(const Features& point) const {
  const GaussianProcess::Point fit = conditioned(point);
  return expected_excess(process_.mean(fit) - best_, std::sqrt(fit.variance + roughness));
}

}  // namespace lwstune
