#pragma once

#include <set>

#include "tuner/variants/surrogate.hpp"
#include "tuner/variants/variants.hpp"

namespace lwstune {

// Proposes which variants to compile next, from the times of those before. It has no OpenCL in it,
// and the same seed and times give the same proposals.
class Explorer {
 public:
  using Index = Variants::Index;

  // Leaves out points whose groups the device does not allow. With `takes_all` it proposes every
  // point in turn.
  Explorer(const Variants& variants, const Limits& limits, uint64_t seed, bool takes_all = false);

  // A few at a time, so that they can be compiled side by side. Empty when none is left.
  std::vector<Index> propose();
  // Nothing for a variant that did not build, did not run or was wrong.
  void observe(Index index, std::optional<Duration> time);

 private:
  struct Point {
    Index index;
    Features features;
    std::optional<Duration> time;
  };

  bool is_allowed(Index index) const;
  Features features_of(Index index) const;
  void offer(Index index);
  void fit();
  std::vector<Index> next_in_turn();

  const Variants& variants_;
  Limits limits_;
  bool takes_all_;
  Index turn_ = 0;
  std::set<Index> known_;
  std::vector<Point> open_;
  std::vector<Point> seen_;
  Surrogate surrogate_;
  size_t rounds_ = 0;
};

}  // namespace lwstune
