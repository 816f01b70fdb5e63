#pragma once

#include <optional>
#include <vector>

#include "tuner/search/strategy.hpp"

namespace lwstune {

struct Proposal {
  size_t index = 0;  // Into the problem's candidates.
  double worth = 0;  // The speed that a sample of it is expected to add, over what that costs.
};

struct Advice {
  std::optional<size_t> leader;   // The sampled size that is likeliest to be fastest.
  std::optional<Proposal> fresh;  // The size most worth a first sample,
  std::optional<Proposal> again;  // and the one most worth another.
};

// Predicts the speed of every candidate from the samples so far, with its uncertainty.
class Model {
 public:
  Model(const Problem& problem, const Strategy& strategy);

  // Counts more samples of a size. `time` is its estimate from all of them, and `noise` the
  // deviation of one sample's logarithm.
  void observe(size_t index, Duration time, size_t samples, double noise);
  void exclude(size_t index) { points_[index].is_open = false; }
  bool is_sampled(size_t index) const { return points_[index].samples > 0; }
  // False for a size that is excluded, or has too many groups to come near the best.
  bool is_open(size_t index) const { return points_[index].is_open; }

  Advice advise(double noise) const;

 private:
  struct Point {
    std::array<double, 4> place;  // log2 of each axis and of their product.
    Traits traits;                // Scaled by their doubts.
    double least_ns = 0;
    double expected = 0;
    double variance = 0;
    std::vector<double> factors;  // Its row of the Cholesky factor: one for each observation.
    double ns = 0;
    size_t samples = 0;
    bool is_open = true;  // Once closed, its factors are no longer kept up.
  };
  struct Observation {
    size_t index;
    double pivot;
  };

  double covariance(const Point& a, const Point& b) const;
  double best_ns() const;
  std::vector<double> speeds(double best) const;

  Beliefs beliefs_;
  size_t most_samples_;
  double new_size_ns_;
  std::vector<Point> points_;
  std::vector<Observation> observations_;
  double haste_ = 1;  // Below 1 once the device has beaten a `least_ns`.
};

}  // namespace lwstune
