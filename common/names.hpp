#pragma once

#include <array>
#include <string>
#include <string_view>

#include "common/error.hpp"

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
  const auto& all = names(Enum{});
  for (size_t at = 0; at < all.size(); ++at) {
    if (all[at] == text) return static_cast<Enum>(at);
  }
  std::string choices;
  for (const std::string_view name : all) choices.append(choices.empty() ? "" : ", ").append(name);
  fail("'{}' is not one of {}", text, choices);
}

}  // namespace lwstune
