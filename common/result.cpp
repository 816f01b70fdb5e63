#include "common/result.hpp"
#include <cmath>
#include <map>

namespace lwstune {

ConfigId Config::id() const {
  Hasher hasher;
  hasher.add(code());
  hasher.add(kernel).add(shape.global.text()).add(shape.baseline.text());
  return {hasher.add(shape.has_offset ? "offset" : "").add(terms).finish()};
}

Size Config::span_start() const {
  return is_rule() ? Size::parse(terms.substr(span_prefix.size())) : Size{};
}

bool Config::spans(const Shape& other) const {
  return is_rule() && is_in_span(other, span_start(), shape);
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

void Result::set_usage(const Usage& seen) {
  usage = seen;
  const Duration replayed = comparison.baseline * static_cast<int64_t>(seen.launches);
  // Launches in a recording have no times of their own.
  if (seen.time == Duration{} || (seen.launches <= 2 && replayed > Duration{} &&
                                  seen.time > 3 * replayed + std::chrono::milliseconds(1)))
    usage.time = replayed;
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
  candidate.batch.reset();
  if (is_split()) candidate.cover = Cover::exact;
  comparison = {.baseline = comparison.baseline, .tuned = comparison.baseline};
  trusted = false;
  runners_up.clear();
  if (why >= Reason::no_gain && why <= Reason::loses_in_program) {
    outcome = Outcome::baseline_best;
  } else {
    outcome = leaves_pending(why) ? Outcome::pending : Outcome::skipped;
  }
}

std::vector<Result> effective_results(std::vector<Result> results) {
  std::map<std::pair<DeviceId, ConfigId>, Usage> totals;
  std::map<std::pair<DeviceId, ConfigId>, double> taken;
  for (const Result& result : results) {
    const std::pair key{result.device, result.config_id};
    result.guards.empty() ? void(totals[key] = result.usage) : void(taken[key] += result.share);
  }
  std::vector<Result> shown;
  for (Result& result : results) {
    const std::pair key{result.device, result.config_id};
    if (taken.contains(key) && totals.contains(key)) {
      const double share = result.guards.empty() ? 1 - taken[key] : result.share;
      if (share < 1e-6) continue;
      const Usage& total = totals[key];
      result.usage = {static_cast<uint64_t>(std::ceil(share * static_cast<double>(total.launches))),
                      scaled(total.time, share)};
    }
    shown.push_back(std::move(result));
  }
  return shown;
}

}  // namespace lwstune
