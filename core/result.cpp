#include "core/result.hpp"

namespace lwstune {

ConfigId Config::id() const {
  Hasher hasher;
  hasher.add(program.text).add(kernel).add(shape.global.text()).add(shape.baseline.text());
  return {hasher.add(shape.has_offset ? "offset" : "").finish()};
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

void Result::leave_alone(Reason why, std::string why_in_detail) {
  reason = why;
  detail = std::move(why_in_detail);
  local = config.shape.baseline;
  comparison = {.baseline = comparison.baseline, .tuned = comparison.baseline};
  if (why == Reason::no_gain || why == Reason::loses_elsewhere) {
    outcome = Outcome::baseline_best;
  } else {
    outcome = leaves_pending(why) ? Outcome::pending : Outcome::skipped;
  }
}

bool Verdict::is_settled(Level wanted, bool trust) const {
  if (outcome == Outcome::skipped) return !(trust && waived_by_trust(reason));
  return outcome != Outcome::pending && level >= wanted;
}

}  // namespace lwstune
