#pragma once

#include <string>

#include "common/counts.hpp"
#include "tuner/report/misses.hpp"

namespace lwstune {

// What `run --stats` prints.
std::string stats_text(const Counts& counts, const std::vector<Miss>& misses);
std::string stats_json(const Counts& counts, const std::vector<Miss>& misses);

}  // namespace lwstune
