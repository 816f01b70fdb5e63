// Formats lists of results as tables and JSON.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "common/device.hpp"

#include "common/result_text.hpp"
#include "tuner/report/table.hpp"

namespace lwstune {

// Empty for a time that is not known.
inline std::string time_text(Duration time) {
  return time > Duration{} ? format_duration(time) : "";
}
inline std::string device_text(const DeviceFacts& device) {
  return fmt::format("{}, driver {} ({})", device.name, device.driver, device.id.text);
}

// One line for each reason among the results, with its remedy.
std::string reasons_text(const std::vector<Result>& results, bool with_codes = true);

void sort_heaviest_first(std::vector<Result>& results);
// With each row's share of the device time if `total` is not zero.
Table results_table(const std::vector<Result>& results, Duration total = {});
// For each result that has parameters, their values, and a line of options to paste.
std::string parameters_text(const std::vector<Result>& results);
// `results_table` for a terminal, followed by `parameters_text`.
inline std::string results_text(const std::vector<Result>& results, Duration total = {}) {
  return results_table(results, total).text() + parameters_text(results);
}
// Null, or an object with a field for each rewrite that the candidate has.
nlohmann::ordered_json specialization_json(const Candidate& candidate);

// The fields are described in docs/commands.md.
nlohmann::ordered_json results_json(const std::vector<Result>& results,
                                    const std::vector<DeviceFacts>& devices);

}  // namespace lwstune
