#pragma once

#include <cstdint>
#include <string>

#include "core/names.hpp"

namespace lwstune {

// OpenCL C's scalar types.
enum class Element : uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64 };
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

}  // namespace lwstune
