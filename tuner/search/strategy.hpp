#pragma once

#include <array>

#include "common/result.hpp"
#include "tuner/search/meter.hpp"

namespace lwstune {

// One number for each trait of a local work size that bears on its speed. When it describes a size,
// each is 0 if the size lacks the trait and about 1 if it has it in full.
struct PerTrait {
  double constant = 0;     // Every size has this one.
  double idle_lanes = 0;   // The work-group is no multiple of the device's SIMD width.
  double x_under_32 = 0;   // 32 neighbouring work-items do not get far along the first axis,
  double x_under_8 = 0;    // or not even 8 steps;
  double y_under_8 = 0;    // likewise for the second
  double z_under_8 = 0;    // and the third.
  double few_items = 0;    // The work-group has under 64 work-items.
  double idle_units = 0;   // The last wave of work-groups leaves compute units unused.
  double ragged_rows = 0;  // The first axis is no multiple of 8.
  double deep = 0;         // The third axis is long.
  double many_items = 0;   // The work-group has 256 work-items or more.
};

// What is expected of a size's speed before anything is measured. The spreads are deviations.
struct Prior {
  PerTrait effect;          // On the speed.
  PerTrait spread;          // How much that effect differs between kernels.
  double shape_spread = 0;  // The part of the speed that varies smoothly with the size's shape,
  double shape_reach = 0;   // and over how many doublings of an axis.
  double axis_spread = 0;   // The part that varies with the first axis or the item count alone,
  double axis_reach = 0;    // likewise.
  double own_spread = 0;    // The part that no similar size predicts.
};

// The members of PerTrait and Prior by name, for code that loops over them.
constexpr std::pair<std::string_view, double PerTrait::*> all_traits[] = {
    {"constant", &PerTrait::constant},       {"idle_lanes", &PerTrait::idle_lanes},
    {"x_under_32", &PerTrait::x_under_32},   {"x_under_8", &PerTrait::x_under_8},
    {"y_under_8", &PerTrait::y_under_8},     {"z_under_8", &PerTrait::z_under_8},
    {"few_items", &PerTrait::few_items},     {"idle_units", &PerTrait::idle_units},
    {"ragged_rows", &PerTrait::ragged_rows}, {"deep", &PerTrait::deep},
    {"many_items", &PerTrait::many_items}};
constexpr std::pair<std::string_view, double Prior::*> all_scales[] = {
    {"shape_spread", &Prior::shape_spread},
    {"shape_reach", &Prior::shape_reach},
    {"axis_spread", &Prior::axis_spread},
    {"axis_reach", &Prior::axis_reach},
    {"own_spread", &Prior::own_spread}};

// The shortest launch time and the timing noise to expect from a class of device.
struct TimingModel {
  double floor_ns;   // No launch is faster than this,
  double group_ns;   // plus this for each of its work-groups.
  double jitter_ns;  // Samples scatter by this,
  double scatter;    // and by this share of their time.

  // The standard deviation of log(time) on a quiet device.
  double noise_at(Duration time) const;
};

// How much a search may measure at one level.
struct Effort {
  size_t fewest_sizes;
  size_t most_sizes;
  size_t most_samples;  // Of one size, before the confirmation.
  size_t most_pairs;    // In the confirmation.
  double least_worth;   // Sampling stops when no sample is expected to add this much speed.
};

// Every constant of a search. docs/search.md says how they were chosen.
struct Strategy {
  Prior sparse;  // For a launch with too few work-items to fill the device,
  Prior full;    // and for one with plenty.
  TimingModel timing;
  Effort effort;
};

Strategy strategy_for(const Problem& problem, Level level);

}  // namespace lwstune
