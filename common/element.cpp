#include "common/element.hpp"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_half.h>

#include <algorithm>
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
  if (element == Element::f16)
    number = cl_half_from_double(static_cast<double>(number), CL_HALF_RTE);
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
  return element == Element::f16 ? cl_half_to_float(static_cast<cl_half>(number)) : number;
}

std::optional<std::pair<Element, size_t>> vector_type(std::string_view name) {
  const size_t digits = std::min(name.find_first_of("123456789"), name.size());
  const auto elements = names(Element{});
  const auto* const element = std::ranges::find(elements, name.substr(0, digits));
  for (const size_t width : {1UL, 2UL, 3UL, 4UL, 8UL, 16UL}) {
    if (element != elements.end() &&
        name.substr(digits) == (width == 1 ? "" : std::to_string(width))) {
      return std::pair{static_cast<Element>(element - elements.begin()), width};
    }
  }
  return std::nullopt;
}

}  // namespace lwstune
