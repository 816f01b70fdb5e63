#pragma once

#include <string_view>

namespace lwstune {

// What a JSON text is, by the fields that its kind has: "Kernel Tuner's cache file", say. Empty if
// it is none that we know. The text need not parse, since Kernel Tuner leaves its cache open while
// it runs.
std::string_view kind_of_json(std::string_view text);

constexpr std::string_view recording_kind = "a recording, for lwstune replay";
constexpr std::string_view workload_kind = "a workload file, for lwstune tune";

constexpr std::string_view t1_kind = "a tuning problem in the T1 format, for lwstune tune";

}  // namespace lwstune
