#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/program_id.hpp"

namespace lwstune {

// One spliced text that means what the source and its headers mean. Nothing where that is not
// certain, as when a name could stand for two different files.
std::optional<std::string> flatten(std::string_view source, const Headers& headers);

}  // namespace lwstune
