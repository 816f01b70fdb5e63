#include "interceptor/capture/sample_set.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/landscape.hpp"

namespace lwstune {
namespace {

// Scalars that never recur, as a step's number, get this many samples however high the limit is.
constexpr size_t most_one_offs = 3;
constexpr size_t most_sightings = 64;
constexpr size_t typical_count = 15;
constexpr size_t recent_count = 5;

bool has_drifted(const CapturedSample& sample) {
  const Duration recent = median(sample.last_times);
  const auto [low, high] = std::minmax(recent, sample.usage.typical);
  return sample.last_times.size() == recent_count &&
         high > scaled(low, 1.4) + std::chrono::microseconds(5);
}

// Launches that have not finished yet count as long as the others took.
double weight_of(const CapturedSample* sample) {
  const auto mean = sample->timed == 0 ? HUGE_VAL
                                       : static_cast<double>(sample->usage.time.count()) /
                                             static_cast<double>(sample->timed);
  return mean * static_cast<double>(sample->usage.launches + (sample->timed == 0 ? 1 : 0));
}

}  // namespace

CapturedSample* SampleSet::latest_with(const std::string& scalars) const {
  const auto found = std::find_if(kept_.rbegin(), kept_.rend(), [&](const CapturedSample* sample) {
    return sample->scalars == scalars;
  });
  return found != kept_.rend() ? *found : nullptr;
}

bool SampleSet::wants(const std::string& scalars, size_t limit) {
  const uint64_t number = launches_ + 1;
  const bool has_doubled = std::has_single_bit(number);
  if (kept_.empty()) return has_doubled;
  const CapturedSample* same = latest_with(scalars);
  if (same == nullptr) {
    const auto seen = sightings_.find(scalars);
    const bool recurs = seen != sightings_.end() && seen->second == 1;
    return has_doubled || (number <= most_one_offs && kept_.size() < limit) ||
           (recurs && kept_.size() < limit);
  }
  // Counted among the launches that are like this one, since other scalars may have every doubling.
  const uint64_t own_number = same->usage.exact + 1;
  // A host that runs far ahead of the device shows nothing in time, so it is sampled blindly.
  const bool is_blind =
      2 * same->timed < same->usage.launches && number >= 8 && std::countr_zero(number) % 3 == 0;
  return (has_doubled && (is_blind || same->is_on_zeros)) ||
         (std::has_single_bit(own_number) && own_number * 4 * kept_.size() >= number &&
          has_drifted(*same));
}

CapturedSample& SampleSet::add(CapturedSample sample) {
  return *kept_.emplace_back(&all_.emplace_back(std::move(sample)));
}

CapturedSample* SampleSet::count(const std::string& scalars) {
  ++launches_;
  if (sightings_.size() < most_sightings || sightings_.contains(scalars))
    sightings_[scalars] = std::min(sightings_[scalars] + 1, 2);
  if (kept_.empty()) return nullptr;
  CapturedSample* same = latest_with(scalars);
  CapturedSample* sample = same != nullptr ? same : kept_.back();
  ++sample->usage.launches;
  sample->usage.exact += same != nullptr ? 1 : 0;
  return sample;
}

CapturedSample* SampleSet::add_time(CapturedSample& sample, bool is_exact, Duration time) {
  if (sample.is_dropped) {
    CapturedSample* heir = sample.heir;
    while (heir != nullptr && heir->is_dropped) heir = heir->heir;
    if (heir != nullptr) heir->usage.time += time;
    if (heir != nullptr) ++heir->timed;
    return heir;
  }
  sample.usage.time += time;
  // The captured launch follows our own copies, so its next two count too whatever their scalars.
  if ((is_exact || sample.timed < 3) && sample.first_times.size() < typical_count) {
    std::vector<Duration>& times = sample.first_times;
    times.insert(std::ranges::upper_bound(times, time), time);
    sample.usage.typical = times[(times.size() - 1) / 2];
  }
  if (is_exact && sample.last_times.size() == recent_count)
    sample.last_times.erase(sample.last_times.begin());
  if (is_exact) sample.last_times.push_back(time);
  ++sample.timed;
  return &sample;
}

CapturedSample* SampleSet::surplus(const CapturedSample& newest, size_t limit) {
  std::vector<CapturedSample*> older(kept_.begin(), std::ranges::find(kept_, &newest));
  if (newest.is_dropped || older.empty()) return nullptr;
  for (CapturedSample* sample : older) {
    if (sample->is_on_zeros && (sample->scalars == newest.scalars || sample->usage.exact <= 1))
      return sample;
  }
  const bool is_over_limit = older.size() >= limit;
  std::vector<CapturedSample*> one_offs = older;
  std::erase_if(one_offs, [&](const CapturedSample* sample) {
    return sample->usage.exact > 1 && latest_with(sample->scalars) == sample;
  });
  if (!is_over_limit && one_offs.size() < most_one_offs) return nullptr;
  return std::ranges::min(one_offs.empty() ? older : one_offs, {}, weight_of);
}

void SampleSet::drop(CapturedSample& sample) {
  if (std::exchange(sample.is_dropped, true)) return;
  const auto next = kept_.erase(std::ranges::find(kept_, &sample));
  if (kept_.empty()) return;
  CapturedSample* same = latest_with(sample.scalars);
  CapturedSample& heir = *(sample.heir = same != nullptr       ? same
                                         : next != kept_.end() ? *next
                                                               : kept_.back());
  heir.usage.launches += sample.usage.launches;
  heir.usage.exact += same != nullptr ? sample.usage.exact : 0;
  heir.usage.time += sample.usage.time;
  heir.usage.after_pause += sample.usage.after_pause;
  heir.timed += sample.timed;
}

}  // namespace lwstune
