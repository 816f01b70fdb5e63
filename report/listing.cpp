#include "report/listing.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <set>

#include "report/table.hpp"
#include "store/json.hpp"

namespace lwstune {
namespace {

constexpr size_t longest_name = 40;

std::string time_text(Duration time) {
  return time > Duration{} ? format_duration(time) : "";
}

// Generated names tend to differ at their ends.
std::string shortened(const std::string& name) {
  if (name.size() <= longest_name) return name;
  constexpr size_t half = longest_name / 2 - 1;
  return name.substr(0, half) + ".." + name.substr(name.size() - half);
}

Json nanoseconds(Duration time) {
  return time > Duration{} ? Json(time.count()) : Json();
}

}  // namespace

std::string size_text(const Size& local) {
  return local.is_null() ? "driver" : local.text();
}

std::string verdict_text(const Result& result) {
  if (result.outcome == Outcome::tuned) {
    const Comparison& gain = result.comparison;
    return fmt::format("{:.2f}x ({:.2f} to {:.2f}){}", gain.gain(), gain.gain_low, gain.gain_high,
                       result.trusted ? ", trusted" : "");
  }
  const bool is_short = !result.detail.empty() && result.detail.size() <= longest_name &&
                        !contains(result.detail, "\n");
  return fmt::format("{}{}{}", result.outcome == Outcome::pending ? "pending: " : "",
                     name_of(result.reason), is_short ? " (" + result.detail + ")" : "");
}

std::string reasons_text(const std::vector<Result>& results) {
  std::set<Reason> reasons;
  for (const Result& result : results) reasons.insert(result.reason);
  reasons.erase(Reason::none);
  std::string text;
  for (const Reason reason : reasons) {
    const auto& [name, sentence, remedy] = explain(reason);
    text += fmt::format("{}: {}{}{}.\n", name, sentence, remedy.empty() ? "" : "; ", remedy);
  }
  return text;
}

void sort_heaviest_first(std::vector<Result>& results) {
  std::ranges::stable_sort(results, std::greater(), [](const Result& result) {
    return std::pair(result.usage.time, result.usage.launches);
  });
}

std::string results_table(const std::vector<Result>& results, Duration total) {
  std::vector<std::string> headings{"kernel", "global", "baseline", ">time",
                                    "tuned",  ">time",  "gain"};
  const bool has_shares = total > Duration{};
  if (has_shares) headings.insert(headings.begin() + 2, ">share");
  Table table(headings);
  for (const Result& result : results) {
    const bool is_tuned = result.outcome == Outcome::tuned;
    // What was never replayed still has the time that it took in the program.
    Duration baseline = result.comparison.baseline;
    if (baseline == Duration{} && result.usage.launches > 0) {
      baseline = result.usage.time / static_cast<int64_t>(result.usage.launches);
    }
    std::vector<std::string> row{shortened(result.config.kernel),
                                 result.config.shape.global.text(),
                                 size_text(result.config.shape.baseline),
                                 time_text(baseline),
                                 is_tuned ? size_text(result.local) : "",
                                 is_tuned ? time_text(result.comparison.tuned) : "",
                                 verdict_text(result)};
    if (has_shares) {
      row.insert(row.begin() + 2, fmt::format("{:.1f}%", 100 * ratio(result.usage.time, total)));
    }
    table.add(std::move(row));
  }
  return table.text();
}

Json results_json(const std::vector<Result>& results, const std::vector<DeviceFacts>& devices) {
  Json list = Json::array();
  for (const Result& result : results) {
    const auto device = std::ranges::find(devices, result.device, &DeviceFacts::id);
    const Comparison& comparison = result.comparison;
    const auto only_tuned = [&](double gain) {
      return result.outcome == Outcome::tuned ? Json(gain) : Json();
    };
    list.push_back(
        {{"device", result.device},
         {"device_name", device != devices.end() ? device->name : ""},
         {"config_id", result.config_id},
         {"program_id", result.config.program},
         {"kernel", result.config.kernel},
         {"global", result.config.shape.global},
         {"has_offset", result.config.shape.has_offset},
         {"baseline_local", result.config.shape.baseline},
         {"local", result.local},
         {"outcome", result.outcome},
         {"reason", result.reason == Reason::none ? Json() : Json(result.reason)},
         {"detail", result.detail},
         {"remedy", explain(result.reason).remedy},
         {"baseline_ns", nanoseconds(comparison.baseline)},
         {"tuned_ns", nanoseconds(comparison.tuned)},
         {"gain", only_tuned(comparison.gain())},
         {"gain_low", only_tuned(comparison.gain_low)},
         {"gain_high", only_tuned(comparison.gain_high)},
         {"level", result.level},
         {"trusted", result.trusted},
         {"cost_ns", result.cost.count()},
         {"program_launches", result.usage.launches},
         {"program_ns", result.usage.time.count()},
         {"date", fmt::format("{:%FT%TZ}", fmt::gmtime(result.date.time_since_epoch().count()))}});
  }
  return list;
}

}  // namespace lwstune
