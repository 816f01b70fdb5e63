#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "common/statistics.hpp"

namespace lwstune {

// Gaussian process regression, one observation at a time. Each observation adds a row to a Cholesky
// factor, so bringing a point up to date costs one dot product for each. The caller supplies the
// covariances, and subtracts its prior mean from the values.
class GaussianProcess {
 public:
  struct Point {
    double variance = 1;          // Given the observations that it has been conditioned on.
    std::vector<double> factors;  // One for each of those.
  };

  // Conditions the point on the observations added since it was last conditioned. `covariance(k)`
  // is the prior covariance between the point and observation k.
  template <class Covariance>
  void condition(Point& point, const Covariance& covariance) const {
    for (size_t k = point.factors.size(); k < rows_.size(); ++k) {
      const double factor =
          (covariance(k) - dot(point.factors, rows_[k].factors, k)) / rows_[k].pivot;
      point.factors.push_back(factor);
      point.variance = std::max(point.variance - factor * factor, least_variance);
    }
  }

  // Adds an observation at a point that is conditioned on all earlier ones.
  void observe(const Point& point, double noise_variance);

  // Sets the observed values, in the order of the `observe` calls. A missing value is taken to
  // equal its prediction.
  void set_values(const std::vector<std::optional<double>>& values);

  // The posterior mean and the log likelihood, given the values last set.
  double mean(const Point& point) const {
    return dot(point.factors, residuals_, residuals_.size());
  }
  double log_likelihood() const;

 private:
  static constexpr double least_variance = 1e-12;

  struct Row {
    std::vector<double> factors;
    double pivot;
  };

  std::vector<Row> rows_;
  std::vector<double> residuals_;  // How far each value lay from its prediction, in deviations.
};

}  // namespace lwstune
