#pragma once

#include "common/landscape.hpp"
#include "common/result.hpp"

namespace lwstune {

// Every candidate that was timed for one configuration, in the T4 format for tuning results.
std::string format_t4(const Result& result, const Landscape& landscape);

}  // namespace lwstune
