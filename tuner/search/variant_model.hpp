#pragma once

#include <cstddef>
#include <vector>

#include "tuner/search/gaussian_process.hpp"

namespace lwstune {

using Features = std::vector<double>;

// A Gaussian process from a variant's features to its speed. It learns how much each feature
// matters, since in most spaces a few parameters decide nearly everything.
class VariantModel {
 public:
  explicit VariantModel(size_t features) : weights_(features, 1) {}

  // With `relearn` it also weighs the features anew, which costs more.
  void fit(std::vector<Features> points, std::vector<double> speeds, bool relearn);
  // Adds a point as if measured at its predicted speed, so that the next proposal lies elsewhere.
  void assume(const Features& point);
  // The point's expected improvement over the best speed so far.
  double expected_improvement(const Features& point) const;

 private:
  double covariance(const Features& a, const Features& b) const;
  GaussianProcess::Point conditioned(const Features& point) const;
  // Rebuilds the Gaussian process. Returns the log posterior of the weights, up to a constant.
  double factorize();

  std::vector<double> weights_;
  std::vector<Features> points_;
  std::vector<double> scores_;  // The speeds, in deviations from their mean.
  GaussianProcess process_;
  double best_ = 0;
};

}  // namespace lwstune
