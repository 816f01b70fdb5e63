#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/program.hpp"

namespace lwstune {

// Inlines the headers into the source and joins continued lines. Returns nothing if the result
// might mean something else, as when an #include could name two different files.
std::optional<std::string> flatten(std::string_view source, const Headers& headers);

}  // namespace lwstune
