#pragma once

#include "tuner/report/pairing.hpp"
#include "tuner/report/report_format.hpp"

namespace lwstune {

// What `lwstune compare` prints.
std::string format_comparison(const std::vector<Pairing>& pairings, std::optional<double> threshold,
                              ReportFormat format);

}  // namespace lwstune
