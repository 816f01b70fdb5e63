#include "tuner/variants/surrogate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/statistics.hpp"

namespace lwstune {
namespace {

// The share of a speed's variance that no neighbour predicts, such as a spilled register's.
constexpr double roughness = 0.02;
// The deviation of a weight's logarithm before anything is measured.
constexpr double weight_doubt = 1.5;
constexpr double weight_step = 2;

}  // namespace

// Matérn's, of order 3/2.
double Surrogate::covariance(const Features& a, const Features& b) const {
  double squares = 0;
  for (size_t at = 0; at < a.size(); ++at)
    squares += weights_[at] * (a[at] - b[at]) * (a[at] - b[at]);
  const double distance = std::sqrt(3 * squares);
  return (1 + distance) * std::exp(-distance);
}

std::vector<double> Surrogate::row_of(const Features& point) const {
  std::vector<double> row;
  row.reserve(factor_.size() + 1);
  for (size_t at = 0; at < factor_.size(); ++at) {
    row.push_back((covariance(point, points_[at]) - dot(row, factor_[at], at)) / factor_[at][at]);
  }
  return row;
}

double Surrogate::factorize() {
  factor_.clear();
  surprises_.clear();
  double log_pivots = 0;
  for (size_t at = 0; at < points_.size(); ++at) {
    std::vector<double> row = row_of(points_[at]);
    const double pivot = std::sqrt(std::max(roughness, 1 + roughness - dot(row, row, at)));
    surprises_.push_back((scores_[at] - dot(row, surprises_, at)) / pivot);
    row.push_back(pivot);
    factor_.push_back(std::move(row));
    log_pivots += std::log(pivot);
  }
  double likelihood = -log_pivots - dot(surprises_, surprises_, surprises_.size()) / 2;
  for (const double weight : weights_)
    likelihood -= std::pow(std::log(weight) / weight_doubt, 2) / 2;
  return likelihood;
}

void Surrogate::fit(std::vector<Features> points, std::vector<double> speeds, bool relearn) {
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

void Surrogate::assume(const Features& point) {
  scores_.push_back(dot(row_of(point), surprises_, surprises_.size()));
  points_.push_back(point);
  best_ = std::max(best_, scores_.back());
  factorize();
}

double Surrogate::promise(const Features& point) const {
  const std::vector<double> row = row_of(point);
  const double deviation =
      std::sqrt(std::max(roughness, 1 + roughness - dot(row, row, row.size())));
  return expected_excess(dot(row, surprises_, row.size()) - best_, deviation);
}

}  // namespace lwstune
