#pragma once

#include "core/result.hpp"

namespace lwstune {

// "16x8", or "driver" for the driver's choice.
std::string size_text(const Size& local);
// "A=1 B=2".
std::string values_text(const Values& values);
// The winning size, and whether it splits the range; empty if there is none.
std::string winner_text(const Result& result);
// The gain with its spread.
std::string gain_text(const Comparison& comparison);
// That, or the reason that there is none.
std::string verdict_text(const Result& result);
// One line for a log.
std::string decision_text(const Result& result);

}  // namespace lwstune
