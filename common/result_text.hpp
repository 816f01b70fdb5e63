// Formats results for tables and logs.
#pragma once

#include "common/ranking.hpp"
#include "common/result.hpp"

namespace lwstune {

// "16x8", or "driver" for the driver's choice.
std::string size_text(const Size& local);
// "A=1 B=2".
std::string values_text(const Candidate& candidate);
// "-DA=1 -DB=2".
std::string defines_text(const Candidate& candidate);
// "restrict, constants, 4 items"; empty for the original kernel.
std::string rewrites_text(const Candidate& candidate);
// "16x8 split", or "16x8 + restrict".
std::string candidate_text(const Candidate& candidate);
// "1024x768", or for a rule "64 to 4096".
std::string global_text(const Config& config);

// The winning local work size, as in "16x8" or "16x8 split"; empty if there is no winner.
std::string winner_text(const Result& result);
// The gain and its 95% interval: "1.25x (1.20 to 1.31)".
std::string gain_text(const Comparison& comparison);
// The gain of a tuned result, or else the reason that it is not tuned. Logs have the reason's code.
std::string verdict_text(const Result& result, bool in_words = true);
// One line for a log: the kernel, global work size, winner and verdict.
std::string decision_text(const Result& result);

// "conv: chose blocked (12.0 µs) over plain (30.1 µs), tiled (changes the output)".
std::string ranking_text(const Ranking& ranking);

// "refused by the driver"; empty for `ok`.
std::string_view status_text(Status status);

}  // namespace lwstune
