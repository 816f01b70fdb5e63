#pragma once

#include <optional>
#include <vector>

#include "tuner/search/gaussian_process.hpp"
#include "tuner/search/strategy.hpp"

namespace lwstune {

struct Proposal {
  size_t index = 0;  // Into the problem's candidates.
  double worth = 0;  // The expected gain in speed from sampling it, relative to the cost.
};

struct Proposals {
  std::optional<size_t> leader;   // The sampled size that is likeliest to be fastest.
  std::optional<Proposal> fresh;  // The size most worth a first sample,
  std::optional<Proposal> again;  // and the one most worth another.
};

// Predicts the speed of every candidate from the samples so far, with its uncertainty.
class SizeModel {
 public:
  SizeModel(const Problem& problem, const Strategy& strategy);

  // Records `samples` new samples of a size. `time` is its estimate from all its samples, and
  // `noise` the standard deviation of one sample's log(time).
  void observe(size_t index, Duration time, size_t samples, double noise);
  void exclude(size_t index) { points_[index].is_open = false; }
  // Keeps what its samples say, but proposes it no more.
  void retire(size_t index) {
    points_[index].samples = std::max(points_[index].samples, most_samples_);
  }
  bool is_sampled(size_t index) const { return points_[index].samples > 0; }
  // False for a size that is excluded, or makes too many work-groups to come near the best time.
  bool is_open(size_t index) const { return points_[index].is_open; }

  Proposals propose(double noise);

 private:
  struct Point {
    std::array<double, 4> place;  // log2 of each axis and of their product.
    PerTrait traits;              // Scaled by how much their effects vary.
    // The timing model's lower bound on the time, and the speed that the prior expects.
    double least_ns = 0;
    double expected = 0;
    GaussianProcess::Point fit;
    double ns = 0;
    size_t samples = 0;
    bool is_open = true;  // Only open points are kept up to date.
  };

  double covariance(const Point& a, const Point& b) const;
  double best_ns() const;
  std::vector<double> speeds(double best);

  Prior prior_;
  size_t most_samples_;
  double new_size_ns_;
  std::vector<Point> points_;
  GaussianProcess process_;
  std::vector<size_t> observed_;  // The index of each observation's point.
  double bound_scale_ = 1;        // Scales `least_ns` down once a launch has beaten it.
};

}  // namespace lwstune
