#include "store/database/validate.hpp"

#include <algorithm>
#include <cmath>

namespace lwstune {
namespace {

constexpr Duration longest_time = std::chrono::years(1);

bool is_range(const Size& size) {
  double items = 1;
  for (const size_t axis : size) items *= static_cast<double>(axis);
  return items >= 1 && items < 0x1p63;
}

bool is_time(Duration time) {
  return time >= Duration{} && time <= longest_time;
}

bool is_sound(const Comparison& comparison) {
  return is_time(comparison.baseline) && is_time(comparison.tuned) &&
         std::isfinite(comparison.gain_low) && std::isfinite(comparison.gain_high);
}

}  // namespace

void validate(const Result& result) {
  const Shape& shape = result.config.shape;
  if (!result.has_own_id() && result.config.id() != result.config_id)
    fail("it does not match its config id");
  if (shape.global.is_null() ||
      !std::ranges::all_of(std::array{shape.global, shape.baseline, result.candidate.local},
                           is_range))
    fail("it has an impossible size");
  if (result.guards.needs_copy != (result.candidate.specialization != nullptr) ||
      !(result.share >= 0 && result.share <= 1))
    fail("its guards do not go with its candidate");
  if (result.config.is_rule() && !is_range(result.config.span_start()))
    fail("it has an impossible span");
  for (const Candidate& other : result.runners_up) {
    if (other.variant || other.specialization || !other.can_cover(shape.global))
      fail("it has an impossible runner-up");
  }
  if (!result.is_coherent()) fail("its size does not divide its range");
  if ((result.outcome == Outcome::tuned) != (result.reason == Reason::none))
    fail("its reason does not go with its outcome");
  if (!is_sound(result.comparison) || !is_sound(result.in_program.value_or(Comparison{})) ||
      !is_time(result.cost) || !is_time(result.usage.time))
    fail("it has an impossible time");
}

void validate(const AclRow& row) {
  if (row.id.empty() || !is_range(row.local)) fail("it has an empty id or an impossible size");
}

}  // namespace lwstune
