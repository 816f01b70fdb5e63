#include "tuner/report/stats.hpp"

#include <numeric>

#include "common/text.hpp"
#include "store/formats/json.hpp"

namespace lwstune {
namespace {

using ByReason = std::array<uint64_t, reason_count>;

uint64_t sum(const ByReason& counts) {
  return std::accumulate(counts.begin(), counts.end(), uint64_t{0});
}

Json named(const ByReason& counts) {
  Json object = Json::object();
  for (size_t at = 0; at < counts.size(); ++at) {
    if (counts[at] != 0) object[std::string(name_of(static_cast<Reason>(at)))] = counts[at];
  }
  return object;
}

std::string in_brackets(const ByReason& counts) {
  std::string text;
  const Json reasons = named(counts);
  for (const auto& item : reasons.items()) {
    text += fmt::format("{}{} {}", text.empty() ? " (" : ", ", dump(item.value()), item.key());
  }
  return text.empty() ? text : text + ")";
}

// A line for each kernel and difference.
std::string misses_text(const std::vector<Miss>& misses) {
  constexpr size_t most_lines = 20;
  constexpr std::array sentences{"these settings, or the stack size, rule out its result",
                                 "tuned for another local size",
                                 "tuned for another global size",
                                 "tuned on another driver",
                                 "tuned on another device",
                                 "tuned with other build options or driver variables",
                                 "tuned with another source",
                                 "not tuned"};
  std::map<std::pair<std::string, Difference>, std::vector<const Result*>> groups;
  for (const Miss& miss : misses)
    groups[{miss.launch.config.kernel, miss.why}].push_back(&miss.launch);
  std::string text;
  size_t lines = 0;
  for (const auto& [key, members] : groups) {
    if (++lines > most_lines)
      return text +
             fmt::format("lwstune: and {} more; --json lists all\n", groups.size() - most_lines);
    text += fmt::format("lwstune: missed {} {}{}: {}\n", printable(key.first),
                        members.front()->config.shape.global.text(),
                        members.size() > 1 ? fmt::format(" and {} more", members.size() - 1) : "",
                        sentences.at(static_cast<size_t>(key.second)));
  }
  return text;
}

uint64_t launches(const Counts& counts) {
  return counts[Counter::hit] + counts[Counter::predicted] + counts[Counter::miss] +
         counts[Counter::refused] + sum(counts.launches);
}

}  // namespace

std::string stats_text(const Counts& counts, const std::vector<Miss>& misses) {
  const uint64_t refused = counts[Counter::refused];
  const uint64_t predicted = counts[Counter::predicted];
  return fmt::format(
             "lwstune: {}: {}, {}{}, {} left alone{}{}\nlwstune: {}: {} served from the store, {} "
             "from "
             "source{}\n",
             counted(launches(counts), "launch"),
             counted(counts[Counter::hit], "hit") +
                 (counts[Counter::specialized] != 0
                      ? fmt::format(" ({} specialized)", counts[Counter::specialized])
                      : ""),
             predicted != 0 ? fmt::format("{} predicted, ", predicted) : "",
             counted(counts[Counter::miss], "miss"), sum(counts.launches),
             in_brackets(counts.launches),
             refused != 0 ? fmt::format(", {} refused by the driver", refused) : "",
             counted(counts[Counter::served] + sum(counts.builds), "build"),
             counts[Counter::served], sum(counts.builds), in_brackets(counts.builds)) +
         misses_text(misses);
}

std::string stats_json(const Counts& counts, const std::vector<Miss>& misses) {
  Json missed = Json::array();
  for (const auto& [launch, why] : misses)
    missed.push_back({{"kernel", launch.config.kernel},
                      {"global", launch.config.shape.global},
                      {"why", why},
                      {"launches", launch.usage.launches}});
  return dump({{"launches", launches(counts)},
               {"hits", counts[Counter::hit]},
               {"specialized", counts[Counter::specialized]},
               {"predicted", counts[Counter::predicted]},
               {"misses", counts[Counter::miss]},
               {"missed", missed},
               {"refused", counts[Counter::refused]},
               {"left_alone", named(counts.launches)},
               {"builds_served", counts[Counter::served]},
               {"builds_from_source", named(counts.builds)}}) +
         '\n';
}

}  // namespace lwstune
