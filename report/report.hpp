#pragma once

#include "report/summary.hpp"
#include "store/filter.hpp"
#include "store/store_stack.hpp"

namespace lwstune {

// All that the stores hold of one device.
struct DeviceReport {
  DeviceFacts device;
  std::vector<Result> results;  // Heaviest first.
  Payoff payoff;
  std::optional<Peaks> peaks;
  std::vector<Trial> trials;
  std::vector<BinaryEntry> binaries;

  Bytes binary_size() const;
  // What compiling them took, which a run that is served them is spared.
  Duration build_time() const;
};

// Devices without results are left out.
std::vector<DeviceReport> gather_report(const StoreStack& stores, const Filter& filter);

enum class ReportFormat : uint8_t { text, markdown, json, csv, html };
constexpr std::array<std::string_view, 5> names(ReportFormat /*tag*/) {
  return {"text", "markdown", "json", "csv", "html"};
}

// The page reads its landscapes from `stores`.
std::string format_report(const std::vector<DeviceReport>& report, ReportFormat format,
                          const StoreStack& stores);

}  // namespace lwstune
