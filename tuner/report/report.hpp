#pragma once

#include "store/database/filter.hpp"
#include "store/database/layered_store.hpp"
#include "tuner/report/report_format.hpp"
#include "tuner/report/summary.hpp"

namespace lwstune {

// All that the stores hold of one device.
struct DeviceReport {
  DeviceFacts device;
  std::vector<Result> results;  // Most device time first.
  Payoff payoff;
  std::optional<Peaks> peaks;
  std::vector<Trial> trials;
  std::vector<BinaryEntry> binaries;
  std::vector<std::string> commands;  // Those that were tuned; see `command_text`.
  Date date{};                        // Of the latest result.

  Bytes binary_size() const;
  // The time it took to compile `binaries`, which a run that loads them saves.
  Duration build_time() const;
};

// Devices without results are left out.
std::vector<DeviceReport> gather_report(const LayeredStore& stores, const Filter& filter);

// `stores` is used only by the HTML format, for the timings of each candidate.
std::string format_report(const std::vector<DeviceReport>& report, ReportFormat format,
                          const LayeredStore& stores);

}  // namespace lwstune
