#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

namespace lwstune {

// Every name that `#include OPERAND` can stand for, whichever of each macro's definitions is in
// force. Each definition is "NAME body". Returns nothing if that cannot be worked out.
std::optional<std::set<std::string>> computed_names(std::string_view operand,
                                                    std::span<const std::string> definitions);

}  // namespace lwstune
