#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/device.hpp"
#include "core/result.hpp"

namespace lwstune {

// What a set of results is worth to one run of the program that launched them.
struct Payoff {
  Duration before{};  // Device time.
  Duration after{};
  Duration cost{};  // Wall time that went into the results.

  static Payoff of(const std::vector<Result>& results);
  double gain() const { return after > Duration{} ? ratio(before, after) : 1; }
  // Nothing if nothing is saved.
  std::optional<uint64_t> runs_to_repay() const;
};

// The gain that replays promise, and the gain that whole runs showed.
std::string payoff_text(const std::vector<Result>& results);
std::string trial_text(const Trial& trial);

// The table that ends a pass: heaviest first, and folded after `most_rows` for a device.
std::string closing_table(std::vector<Result> results, const std::vector<DeviceFacts>& devices,
                          size_t most_rows);

}  // namespace lwstune
