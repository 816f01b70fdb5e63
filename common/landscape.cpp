#include "common/landscape.hpp"

#include <algorithm>

namespace lwstune {

const Timing* Landscape::find(const Candidate& candidate) const {
  const auto found = std::ranges::find(timings, candidate, &Timing::candidate);
  return found == timings.end() ? nullptr : &*found;
}

Timing& Landscape::at(const Candidate& candidate) {
  const auto found = std::ranges::find(timings, candidate, &Timing::candidate);
  return found != timings.end() ? *found : timings.emplace_back(Timing{candidate, Status::ok, {}});
}

void Landscape::add(const Landscape& more) {
  if (max_group == 0)
    std::tie(max_group, preferred_multiple) = std::pair(more.max_group, more.preferred_multiple);
  for (const Timing& timing : more.timings) {
    Timing& known = at(timing.candidate);
    known.status = std::max(known.status, timing.status);
    known.samples.insert(known.samples.end(), timing.samples.begin(), timing.samples.end());
  }
}

size_t Landscape::launches() const {
  size_t total = 0;
  for (const Timing& timing : timings) total += timing.samples.size();
  return total;
}

Duration Landscape::device_time() const {
  Duration total{};
  for (const Timing& timing : timings) {
    for (const Duration sample : timing.samples) total += sample;
  }
  return total;
}

Duration Landscape::best_time() const {
  Duration best{};
  for (const Timing& timing : timings) {
    const Duration time = median(timing.samples);
    if (timing.status == Status::ok && time > Duration{} && (best == Duration{} || time < best))
      best = time;
  }
  return best;
}

Duration median(std::vector<Duration> samples) {
  if (samples.empty()) return {};
  std::sort(samples.begin(), samples.end());
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

}  // namespace lwstune
