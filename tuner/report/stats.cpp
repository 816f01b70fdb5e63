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

uint64_t launches(const Counts& counts) {
  return counts[Counter::hit] + counts[Counter::predicted] + counts[Counter::miss] +
         counts[Counter::refused] + sum(counts.launches);
}

}  // namespace

std::string stats_text(const Counts& counts) {
  const uint64_t refused = counts[Counter::refused];
  const uint64_t predicted = counts[Counter::predicted];
  return fmt::format(
      "lwstune: {}: {}, {}{}, {} left alone{}{}\nlwstune: {}: {} served from the store, {} from "
      "source{}\n",
      counted(launches(counts), "launch"),
      counted(counts[Counter::hit], "hit") +
          (counts[Counter::specialized] != 0
               ? fmt::format(" ({} specialized)", counts[Counter::specialized])
               : ""),
      predicted != 0 ? fmt::format("{} predicted, ", predicted) : "",
      counted(counts[Counter::miss], "miss"), sum(counts.launches), in_brackets(counts.launches),
      refused != 0 ? fmt::format(", {} refused by the driver", refused) : "",
      counted(counts[Counter::served] + sum(counts.builds), "build"), counts[Counter::served],
      sum(counts.builds), in_brackets(counts.builds));
}

std::string stats_json(const Counts& counts) {
  return dump({{"launches", launches(counts)},
               {"hits", counts[Counter::hit]},
               {"specialized", counts[Counter::specialized]},
               {"predicted", counts[Counter::predicted]},
               {"misses", counts[Counter::miss]},
               {"refused", counts[Counter::refused]},
               {"left_alone", named(counts.launches)},
               {"builds_served", counts[Counter::served]},
               {"builds_from_source", named(counts.builds)}}) +
         '\n';
}

}  // namespace lwstune
