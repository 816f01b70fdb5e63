#pragma once

#include <cstddef>
#include <vector>

namespace lwstune {

using Features = std::vector<double>;

// A Gaussian process from a variant's features to its speed. It learns how much each feature
// matters, since in most spaces a few parameters decide nearly everything.
class Surrogate {
 public:
  explicit Surrogate(size_t features) : weights_(features, 1) {}

  // With `relearn` it also weighs the features anew, which costs more.
  void fit(std::vector<Features> points, std::vector<double> speeds, bool relearn);
  // Takes a point to be as fast as predicted, so that the next proposal lies elsewhere.
  void assume(const Features& point);
  // How far the point is expected to end above the best speed so far.
  double promise(const Features& point) const;

 private:
  double covariance(const Features& a, const Features& b) const;
  // The point's row of the Cholesky factor, without its last entry.
  std::vector<double> row_of(const Features& point) const;
  // Returns the logarithm of how likely the weights are.
  double factorize();

  std::vector<double> weights_;
  std::vector<Features> points_;
  std::vector<double> scores_;  // The speeds, in deviations from their mean.
  std::vector<std::vector<double>> factor_;
  std::vector<double> surprises_;
  double best_ = 0;
};

}  // namespace lwstune
