#pragma once

#include <array>
#include <optional>
#include <vector>

#include "tuner/search/meter.hpp"

namespace lwstune {

constexpr size_t trait_count = 7;

// What is expected of a class of device before anything is measured. See model.cpp.
struct Beliefs {
  std::array<double, trait_count> effect;  // Of each trait on a size's speed.
  std::array<double, trait_count> doubt;   // How much that differs between kernels.
  double shape_doubt;                      // The part of the speed that varies smoothly with shape,
  double shape_reach;                      // and over how many doublings of an axis.
  double axis_doubt;  // The part that varies with one axis or the product alone,
  double axis_reach;  // likewise.
  double own_doubt;   // The part that no neighbour predicts.
  double group_ns;    // The least time that starting a group takes.
};

struct Proposal {
  size_t index = 0;  // Into the problem's candidates.
  double worth = 0;  // The speed that trying it is expected to add, over what trying it costs.
};

// Predicts the speed of every candidate from those measured so far, with its uncertainty.
class Model {
 public:
  explicit Model(const Problem& problem);

  void observe(size_t index, Duration time);
  void exclude(size_t index) { points_[index].is_open = false; }
  bool is_open(size_t index) const { return points_[index].is_open; }
  // Nothing when no candidate is left that could beat `best`, which is zero at the start.
  std::optional<Proposal> propose(Duration best) const;

 private:
  struct Point {
    std::array<double, 4> place;  // log2 of each axis and of their product.
    std::array<double, trait_count> traits;
    double groups = 0;
    double expected = 0;
    double variance = 0;
    std::vector<double> factors;  // Its row of the Cholesky factor: one for each observation.
    bool is_open = true;
  };
  struct Observation {
    size_t index;
    Duration time;
    double pivot;
  };

  double covariance(const Point& a, const Point& b) const;

  const Beliefs& beliefs_;
  std::vector<Point> points_;
  std::vector<Observation> observations_;
  double group_ns_;
};

extern Beliefs gpu_beliefs, cpu_beliefs;  // CALIBRATION
}  // namespace lwstune
