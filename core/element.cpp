#include "core/element.hpp"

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

long double half_bits(double number) {
  const double magnitude = std::fabs(number);
  const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
  // The leading one carries into the exponent field, which also covers subnormals.
  const double bits = (exponent + 14) * 1024 + std::nearbyint(std::ldexp(magnitude, 10 - exponent));
  return bits + (std::signbit(number) ? 0x8000 : 0);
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

}  // namespace lwstune
