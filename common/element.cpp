#include "common/element.hpp"

#include <cmath>
#include <cstring>
#include <limits>

namespace lwstune {
namespace {

constexpr long double largest_half = 65504;

// Calls `use` with a zero of the element's storage type.
template <class Use>
auto with_storage(Element element, Use use) {
  switch (element) {
    case Element::i8: return use(int8_t{});
    case Element::u8: return use(uint8_t{});
    case Element::i16: return use(int16_t{});
    case Element::u16:
    case Element::f16: return use(uint16_t{});
    case Element::i32: return use(int32_t{});
    case Element::u32: return use(uint32_t{});
    case Element::i64: return use(int64_t{});
    case Element::u64: return use(uint64_t{});
    case Element::f32: return use(float{});
    default: return use(double{});
  }
}

// The bit pattern of the nearest IEEE 754 half.
long double half_bits(double number) {
  const double magnitude = std::fabs(number);
  const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
  // The leading one carries into the exponent field, which also covers subnormals.
  const double bits = (exponent + 14) * 1024 + std::nearbyint(std::ldexp(magnitude, 10 - exponent));
  return bits + (std::signbit(number) ? 0x8000 : 0);
}

double half_value(int bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double sign = bits >= 0x8000 ? -1 : 1;
  if (exponent == 31) return sign * (fraction == 0 ? HUGE_VAL : std::nan(""));
  return sign * std::ldexp(fraction + (exponent == 0 ? 0 : 1024), std::max(exponent, 1) - 25);
}

}  // namespace

size_t size_of(Element element) {
  return with_storage(element, [](auto zero) { return sizeof zero; });
}

bool can_hold(Element element, long double number) {
  if (element == Element::f16) return std::fabs(number) <= largest_half;
  if (is_integer(element) && number != std::floor(number)) return false;
  return with_storage(element, [&](auto zero) {
    using Range = std::numeric_limits<decltype(zero)>;
    return number >= Range::lowest() && number <= Range::max();
  });
}

void encode(Element element, long double number, char* bytes) {
  if (element == Element::f16) number = half_bits(static_cast<double>(number));
  with_storage(element, [&](auto zero) {
    const auto value = static_cast<decltype(zero)>(number);
    std::memcpy(bytes, &value, sizeof value);
  });
}

long double decode(Element element, const char* bytes) {
  const long double number = with_storage(element, [&](auto value) {
    std::memcpy(&value, bytes, sizeof value);
    return static_cast<long double>(value);
  });
  return element == Element::f16 ? half_value(static_cast<int>(number)) : number;
}

}  // namespace lwstune
