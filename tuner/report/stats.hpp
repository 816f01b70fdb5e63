#pragma once

#include <string>

#include "common/counts.hpp"

namespace lwstune {

// What `run --stats` prints.
std::string stats_text(const Counts& counts);
std::string stats_json(const Counts& counts);

}  // namespace lwstune
