#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/device.hpp"
#include "common/result.hpp"

namespace lwstune {

// The device time that a set of results saves in one run of the host, and what tuning cost.
struct Payoff {
  Duration before{};  // Device time of one run, untuned.
  Duration after{};
  Duration after_sizes{};  // Without the specialized copies.
  Duration cost{};         // Wall time spent on tuning.

  static Payoff of(const std::vector<Result>& results);
  double gain() const { return after > Duration{} ? ratio(before, after) : 1; }
  // How many runs of the host save as much time as tuning took; nothing if there is no gain.
  std::optional<uint64_t> runs_to_repay() const;
};

// `payoff_text` states the gain measured on replays; `trial_text` that in whole runs of the host.
std::string payoff_text(const std::vector<Result>& results);
std::string trial_text(const Trial& trial);

// The table printed after a pass, most device time first. A device's rows past `most_rows` are
// summed up in one line.
std::string closing_table(std::vector<Result> results, const std::vector<DeviceFacts>& devices,
                          size_t most_rows);

}  // namespace lwstune
