#include "tuner/report/pairing.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "common/result_text.hpp"
#include "tuner/report/summary.hpp"

namespace lwstune {
namespace {

// The factor by which two passes can differ on one kernel, beyond what their own samples show.
// Unchanged code gets a wide one, since only the machine can have changed.
constexpr double gpu_noise = 1.03;
constexpr double cpu_noise = 1.25;
constexpr double unchanged_gpu_noise = 1.3;
constexpr double unchanged_cpu_noise = 1.8;
constexpr double lone_estimate_noise =
    1.7;  // On top of that, where no program's times bear it out.
constexpr Duration gpu_jitter = std::chrono::nanoseconds(700);
constexpr Duration cpu_jitter = std::chrono::microseconds(20);

bool is_same_choice(const Result& a, const Result& b) {
  return a.candidate.local == b.candidate.local &&
         (!a.candidate.variant || !b.candidate.variant ||
          a.candidate.parameters() == b.candidate.parameters());
}

// The time of `other`'s candidate on this side, divided by that of the side's own winner. Both
// times come from one search, so they are comparable.
std::optional<double> cost_of(const Result& other, const Side& side, const Result& own) {
  if (is_same_choice(other, own)) return 1;
  const std::optional<Landscape> landscape =
      own.candidate.variant ? std::nullopt : side.store.landscape(own.device, own.config_id);
  const auto time = [&](const Candidate& candidate) {
    const Timing* timing = landscape ? landscape->find(candidate) : nullptr;
    return timing != nullptr && timing->status == Status::ok ? median(timing->samples) : Duration{};
  };
  if (time(other.candidate) == Duration{} || time(own.candidate) == Duration{}) return std::nullopt;
  return ratio(time(other.candidate), time(own.candidate));
}

TimedConfig timed_config(const Side& side, const std::vector<Result>& family) {
  const std::vector<Result> parts = effective_results(family);
  const Result& heaviest =
      *std::ranges::max_element(parts, {}, [](const Result& part) { return part.usage.time; });
  TimedConfig timed{heaviest, parts.size() == 1
                                  ? heaviest.best_time()
                                  : scaled(heaviest.baseline_time(), 1 / Payoff::of(parts).gain())};
  double least = 1;
  const Landscape landscape =
      side.store.landscape(heaviest.device, heaviest.config_id, heaviest.guards)
          .value_or(Landscape{});
  for (const Timing& timing : landscape.timings) {
    if (timing.status == Status::ok && timing.candidate == heaviest.candidate &&
        !timing.samples.empty())
      least = std::min(least, ratio(std::ranges::min(timing.samples), heaviest.best_time()));
  }
  timed.fastest = scaled(timed.time, least);
  if (heaviest.usage.launches < 3 || heaviest.usage.time == Duration{}) return timed;
  timed.in_program = heaviest.usage.time / static_cast<int64_t>(heaviest.usage.launches);
  // Other work only adds time, and may have during the whole search.
  timed.time = std::min(timed.time, scaled(timed.in_program, 1 / Payoff::of(parts).gain()));
  timed.fastest = std::min(timed.fastest, timed.time);
  return timed;
}

std::vector<TimedConfig> timed_configs(const Side& side) {
  std::map<ConfigId, std::vector<Result>> families;
  for (const Result& result : side.results) families[result.config_id].push_back(result);
  std::vector<TimedConfig> configs;
  for (const auto& [id, family] : families) {
    if (TimedConfig timed = timed_config(side, family); timed.time > Duration{})
      configs.push_back(std::move(timed));
  }
  return configs;
}

class Matcher {
 public:
  Matcher(const Side& before, const Side& after, std::optional<double> threshold)
      : pairing_{&before, &after},
        threshold_(threshold),
        earlier_(timed_configs(before)),
        later_(timed_configs(after)) {}

  Pairing run() {
    const auto place = [](const Result& result) {
      return result.label() + ' ' + global_text(result.config);
    };
    match([](const Result& result) { return result.config_id.text; });
    match([&](const Result& result) {
      return place(result) + ' ' + std::string(source_part(result.config.code()));
    });
    match(place);
    // A store that was updated by another command has the earlier code's result too.
    match(place, Take::again);
    // An edit that changes the local work size may also round the global one differently.
    match([](const Result& result) { return result.label() + ' ' + result.command; },
          Take::if_alone);
    pairing_.appeared = std::move(later_);
    std::ranges::copy_if(earlier_, std::back_inserter(pairing_.vanished),
                         [&](const TimedConfig& config) { return !taken_.contains(&config); });
    std::ranges::stable_sort(pairing_.matches, std::greater(), &Match::change);
    return std::move(pairing_);
  }

 private:
  enum class Take : uint8_t { once, again, if_alone };

  // Matches what is left of the later side by a key.
  template <class Key>
  void match(const Key& key_of, Take take = Take::once) {
    std::map<std::string, std::vector<const TimedConfig*>> open;
    for (const TimedConfig& config : earlier_) {
      if (take == Take::again || !taken_.contains(&config))
        open[key_of(config.result)].push_back(&config);
    }
    std::map<std::string, size_t> rivals;
    for (const TimedConfig& config : later_) ++rivals[key_of(config.result)];
    std::erase_if(later_, [&](const TimedConfig& config) {
      const std::string key = key_of(config.result);
      std::vector<const TimedConfig*>& olds = open[key];
      if (olds.empty()) return false;
      // Of several, the one whose time is nearest, so that doubt never makes a regression.
      const auto old = std::ranges::min_element(olds, {}, [&](const TimedConfig* other) {
        return std::abs(std::log(ratio(other->time, config.time)));
      });
      const Match match = compare(**old, config);
      if (take == Take::if_alone && (olds.size() + rivals[key] > 2 || !match.has_new_code()))
        return false;
      if (take == Take::again && !match.has_new_code()) return false;
      pairing_.matches.push_back(match);
      taken_.insert(*old);
      if (take != Take::again) olds.erase(old);
      return true;
    });
  }

  Match compare(const TimedConfig& before, const TimedConfig& after) const {
    Match match{before, after, cost_of(before.result, *pairing_.after, after.result),
                cost_of(after.result, *pairing_.before, before.result)};
    const bool is_cpu = pairing_.before->device.type == DeviceType::cpu ||
                        pairing_.after->device.type == DeviceType::cpu;
    const bool is_unchanged = !match.has_new_code() && !match.has_new_arguments() &&
                              before.result.device == after.result.device;
    double noise = is_unchanged ? (is_cpu ? unchanged_cpu_noise : unchanged_gpu_noise)
                                : (is_cpu ? cpu_noise : gpu_noise);
    const Duration jitter = is_cpu ? cpu_jitter : gpu_jitter;
    double low = ratio(after.fastest, before.fastest + jitter);
    double high = ratio(after.fastest + jitter, before.fastest);
    // The program's own times are a second estimate, unless the kernel can no longer be tuned.
    if (before.in_program > Duration{} && after.in_program > Duration{} &&
        (after.result.outcome != Outcome::skipped || before.result.outcome != Outcome::tuned)) {
      const double own = ratio(after.in_program, before.in_program + jitter);
      low = is_unchanged ? std::min(low, own) : std::sqrt(low * own);
      high = std::max(high, own);
    } else if (is_unchanged && is_cpu) {
      noise *= lone_estimate_noise;
    }
    match.low = low / noise;
    match.high = std::max(high * noise, match.change());
    match.is_regression = threshold_ && match.low > 1 + *threshold_;
    // The change rests on other times than the range, and may lie below it.
    if (!match.is_regression) match.low = std::min(match.low, match.change());
    return match;
  }

  Pairing pairing_;
  std::optional<double> threshold_;
  std::vector<TimedConfig> earlier_;
  std::vector<TimedConfig> later_;
  std::set<const TimedConfig*> taken_;
};

}  // namespace

// A result of format 1 has only its program's id.
bool Match::has_new_code() const {
  const Config& a = before.result.config;
  const Config& b = after.result.config;
  return a.code() != b.code() && a.program != b.program;
}

bool Match::has_new_arguments() const {
  return !before.result.arguments.empty() && !after.result.arguments.empty() &&
         before.result.arguments != after.result.arguments;
}

bool Match::has_new_choice() const {
  return !is_same_choice(before.result, after.result);
}

size_t Pairing::regressions() const {
  return static_cast<size_t>(std::ranges::count(matches, true, &Match::is_regression));
}

std::vector<Pairing> pair_sides(const std::vector<Side>& sides, std::optional<double> threshold) {
  const auto first_like = [&](const Side& side) {
    return &*std::ranges::find(sides, side.device.name,
                               [](const Side& other) { return other.device.name; });
  };
  std::vector<Pairing> pairings;
  for (const Side& side : sides) {
    const Side* before = first_like(side);
    if (before == &side && std::ranges::count(sides, &side, first_like) == 1)
      before = &sides.front();
    if (before != &side) pairings.push_back(Matcher(*before, side, threshold).run());
  }
  return pairings;
}

}  // namespace lwstune
