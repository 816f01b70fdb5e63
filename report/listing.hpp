#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "core/device.hpp"
#include "core/result.hpp"

namespace lwstune {

// "16x8", or "driver" for the driver's choice.
std::string size_text(const Size& local);
// The gain with its spread, or the reason that there is none.
std::string verdict_text(const Result& result);
// One line for each reason among the results, with its remedy.
std::string reasons_text(const std::vector<Result>& results);

void sort_heaviest_first(std::vector<Result>& results);
// With each row's share of the device time if `total` is not zero.
std::string results_table(const std::vector<Result>& results, Duration total = {});
// The fields are described in docs/commands.md.
nlohmann::ordered_json results_json(const std::vector<Result>& results,
                                    const std::vector<DeviceFacts>& devices);

}  // namespace lwstune
