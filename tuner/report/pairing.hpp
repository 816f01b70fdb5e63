#pragma once

#include <optional>

#include "store/database/store.hpp"

namespace lwstune {

// One device's results in one store.
struct Side {
  std::string source;
  Store store;
  DeviceFacts device;
  std::vector<Result> results;  // As they are stored, with and without guards.
};

// One configuration on one side.
struct TimedConfig {
  Result result;       // With guards, the one that takes most of the time.
  Duration time{};     // Of one launch under `lwstune run`.
  Duration fastest{};  // The same, had it been measured at the best moment.
  Duration
      in_program{};  // The mean of the untuned launches in its program; zero if those were few.
};

// A configuration on two sides, or two that are the same kernel before and after a change.
struct Match {
  TimedConfig before;
  TimedConfig after;
  // Each side's time with the other's local work size, relative to its own best, if measured.
  std::optional<double> cost_after{};
  std::optional<double> cost_before{};
  // The range that `change` may lie in, given how much separate passes differ.
  double low = 1;
  double high = 1;
  bool is_regression = false;

  double change() const { return ratio(after.time, before.time); }
  bool has_new_code() const;
  bool has_new_arguments() const;
  bool has_new_choice() const;
};

struct Pairing {
  const Side* before = nullptr;
  const Side* after = nullptr;
  std::vector<Match> matches{};  // Most slowed first.
  std::vector<TimedConfig> appeared{};
  std::vector<TimedConfig> vanished{};

  size_t regressions() const;
};

// Pairs each side with the first one that has the same device name, or with the very first if its
// name is unique. `threshold` is the share by which a launch may be slower.
std::vector<Pairing> pair_sides(const std::vector<Side>& sides, std::optional<double> threshold);

}  // namespace lwstune
