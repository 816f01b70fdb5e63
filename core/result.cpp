#include "core/result.hpp"

namespace lwstune {

ConfigId Config::id() const {
  Hasher hasher;
  hasher.add(program.text).add(kernel).add(shape.global.text()).add(shape.baseline.text());
  return {hasher.add(shape.has_offset ? "offset" : "").add(terms).finish()};
}

Result Result::pending(const DeviceId& device, const Config& config) {
  Result result;
  result.device = device;
  result.config_id = config.id();
  result.config = config;
  result.local = config.shape.baseline;
  result.date = today();
  return result;
}

void Result::win(const Size& winner) {
  outcome = Outcome::tuned;
  reason = Reason::none;
  detail.clear();
  local = winner;
}

void Result::leave_alone(Reason why, std::string why_in_detail) {
  reason = why;
  detail = std::move(why_in_detail);
  local = config.shape.baseline;
  comparison = {.baseline = comparison.baseline, .tuned = comparison.baseline};
  split = trusted = false;
  if (why >= Reason::no_gain && why <= Reason::loses_in_program) {
    outcome = Outcome::baseline_best;
  } else {
    outcome = leaves_pending(why) ? Outcome::pending : Outcome::skipped;
  }
}

bool Result::is_coherent() const {
  if (outcome != Outcome::tuned) return true;
  return config.terms.empty() ? can_cover(local, config.shape.global, split) : local.items() != 0;
}

}  // namespace lwstune
