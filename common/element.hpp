// Converts between numbers and the bytes of OpenCL C's scalar types.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/names.hpp"

#include "lwstune/types.hpp"

namespace lwstune {

constexpr std::array<std::string_view, 11> names(Element /*tag*/) {
  return {"char", "uchar", "short", "ushort", "int",   "uint",
          "long", "ulong", "half",  "float",  "double"};
}

size_t size_of(Element element);
inline bool is_integer(Element element) {
  return element < Element::f16;
}
// Whether the type holds the number: exactly for integers, without overflow for the rest.
bool can_hold(Element element, long double number);
// Writes `size_of(element)` bytes. A long double holds every 64-bit integer.
void encode(Element element, long double number, char* bytes);
long double decode(Element element, const char* bytes);

// "float4" is four floats. Nothing for a name that is none of OpenCL C's number types.
std::optional<std::pair<Element, size_t>> vector_type(std::string_view name);

}  // namespace lwstune
