#pragma once

#include "store/database/filter.hpp"
#include "store/database/layered_store.hpp"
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

  Bytes binary_size() const;
  // The time it took to compile `binaries`, which a run that loads them saves.
  Duration build_time() const;
};

// Devices without results are left out.
std::vector<DeviceReport> gather_report(const LayeredStore& stores, const Filter& filter);

enum class ReportFormat : uint8_t { text, markdown, json, csv, html };
constexpr std::array<std::string_view, 5> names(ReportFormat /*tag*/) {
  return {"text", "markdown", "json", "csv", "html"};
}

// `stores` is used only by the HTML format, for the timings of each candidate.
std::string format_report(const std::vector<DeviceReport>& report, ReportFormat format,
                          const LayeredStore& stores);

}  // namespace lwstune
