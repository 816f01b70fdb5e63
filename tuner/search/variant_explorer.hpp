#pragma once

#include <set>

#include "tuner/search/variant_model.hpp"
#include "tuner/transform/variants.hpp"

namespace lwstune {

// Proposes which variants to compile next, from the times of those before. It has no OpenCL in it,
// and the same seed and times give the same proposals.
class VariantExplorer {
 public:
  using Index = Variants::Index;

  // Leaves out variants whose local work size exceeds `limits`. With `takes_all` it proposes every
  // other valid variant in turn.
  VariantExplorer(const Variants& variants, const Limits& limits, uint64_t seed,
                  bool takes_all = false);

  // The next few variants, to be compiled in parallel. Empty when none is left.
  std::vector<Index> propose();
  // `time` is empty for a variant that did not build, did not run or gave wrong output.
  void observe(Index index, std::optional<Duration> time);

  // How many of the variants that it came across have work-groups too large for the device.
  size_t too_large() const { return too_large_.size(); }

 private:
  struct Point {
    Index index;
    Features features;
    std::optional<Duration> time;
  };

  bool is_allowed(Index index);
  Features features_of(Index index) const;
  void offer(Index index);
  void fit();
  std::vector<Index> next_in_turn();

  const Variants& variants_;
  Limits limits_;
  bool takes_all_;
  Index turn_ = 0;
  std::set<Index> known_;
  std::set<Index> too_large_;
  std::vector<Point> open_;
  std::vector<Point> seen_;
  VariantModel model_;
  size_t rounds_ = 0;
};

}  // namespace lwstune
