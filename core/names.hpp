#pragma once

#include <array>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace lwstune {

// An enum is "named" when `names(Enum)` lists its values' spellings in order.
template <class Enum>
concept Named = requires(Enum value) {
  names(value);
};

template <Named Enum>
std::string_view name_of(Enum value) {
  return names(value)[static_cast<size_t>(value)];
}

template <Named Enum>
Enum parse_name(std::string_view text) {
  std::string choices;
  size_t index = 0;
  for (const std::string_view name : names(Enum{})) {
    if (name == text) return static_cast<Enum>(index);
    choices.append(index++ == 0 ? "" : ", ").append(name);
  }
  fail("'{}' is not one of {}", text, choices);
}

}  // namespace lwstune
