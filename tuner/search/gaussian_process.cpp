#include "tuner/search/gaussian_process.hpp"

#include <cmath>

namespace lwstune {

void GaussianProcess::observe(const Point& point, double noise_variance) {
  rows_.push_back({point.factors, std::sqrt(point.variance + noise_variance)});
}

void GaussianProcess::set_values(const std::vector<std::optional<double>>& values) {
  residuals_.clear();
  for (const std::optional<double>& value : values) {
    const auto& [factors, pivot] = rows_[residuals_.size()];
    residuals_.push_back(value ? (*value - dot(factors, residuals_, factors.size())) / pivot : 0);
  }
}

double GaussianProcess::log_likelihood() const {
  double total = -dot(residuals_, residuals_, residuals_.size()) / 2;
  for (const Row& row : rows_) total -= std::log(row.pivot);
  return total;
}

}  // namespace lwstune
