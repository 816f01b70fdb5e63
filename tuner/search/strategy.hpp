#pragma once

#include <array>

#include "core/result.hpp"
#include "tuner/search/meter.hpp"

namespace lwstune {

constexpr size_t trait_count = 11;
using Traits = std::array<double, trait_count>;

// What is expected of a size's speed before anything is measured. model.cpp names the traits.
struct Beliefs {
  Traits effect;       // Of each trait.
  Traits doubt;        // How much that differs between kernels.
  double shape_doubt;  // The part of the speed that varies smoothly with the shape,
  double shape_reach;  // and over how many doublings of an axis.
  double axis_doubt;   // The part that varies with the first axis or the product alone,
  double axis_reach;   // likewise.
  double own_doubt;    // The part that no neighbour predicts.
};

// How a class of device keeps time.
struct Clockwork {
  double floor_ns;   // No launch is faster than this,
  double group_ns;   // plus this for each of its groups.
  double jitter_ns;  // Samples scatter by this,
  double scatter;    // and by this share of their time.
};

struct Effort {
  size_t fewest_sizes;
  size_t most_sizes;
  size_t most_samples;  // Of one size, before the confirmation.
  size_t most_pairs;    // In the confirmation.
  double least_worth;   // Sampling stops when no sample is expected to add this much speed.
};

// Every constant of a search. docs/search.md says how they were chosen.
struct Strategy {
  Beliefs sparse;  // For a launch with too few items to fill the device,
  Beliefs full;    // and for one with plenty.
  Clockwork clockwork;
  Effort effort;
};

Strategy strategy_for(const Problem& problem, Level level);

}  // namespace lwstune
