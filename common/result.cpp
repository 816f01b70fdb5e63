#include "common/result.hpp"

namespace lwstune {

ConfigId Config::id() const {
  Hasher hasher;
  hasher.add(kernel_id.empty() ? program.text : kernel_id.text);
  hasher.add(kernel).add(shape.global.text()).add(shape.baseline.text());
  return {hasher.add(shape.has_offset ? "offset" : "").add(terms).finish()};
}

Result Result::pending(const DeviceId& device, const Config& config) {
  Result result;
  result.device = device;
  result.config_id = config.id();
  result.config = config;
  result.candidate.local = config.shape.baseline;
  result.date = today();
  return result;
}

void Result::win(const Candidate& winner) {
  outcome = Outcome::tuned;
  reason = Reason::none;
  detail.clear();
  candidate = winner;
}

void Result::keep_baseline(Reason why, std::string why_in_detail) {
  reason = why;
  detail = std::move(why_in_detail);
  candidate.local = config.shape.baseline;
  if (is_split()) candidate.cover = Cover::exact;
  comparison = {.baseline = comparison.baseline, .tuned = comparison.baseline};
  trusted = false;
  if (why >= Reason::no_gain && why <= Reason::loses_in_program) {
    outcome = Outcome::baseline_best;
  } else {
    outcome = leaves_pending(why) ? Outcome::pending : Outcome::skipped;
  }
}

}  // namespace lwstune
