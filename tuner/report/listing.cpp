#include "tuner/report/listing.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "store/formats/json.hpp"
#include "tuner/report/throughput.hpp"

namespace lwstune {
namespace {

constexpr size_t longest_name = 40;

// Cuts the middle out of a long name, since generated kernel names tend to differ at their ends.
std::string shortened(const std::string& name) {
  if (name.size() <= longest_name) return name;
  constexpr size_t half = longest_name / 2 - 1;
  return name.substr(0, half) + ".." + name.substr(name.size() - half);
}

Json nanoseconds(Duration time) {
  return time > Duration{} ? Json(time.count()) : Json();
}

}  // namespace

std::string reasons_text(const std::vector<Result>& results, bool with_codes) {
  std::set<Reason> reasons;
  std::set<std::string> caches;
  for (const Result& result : results) {
    reasons.insert(result.reason);
    if (result.reason == Reason::no_source && !result.detail.empty())
      caches.insert(printable(result.detail));
  }
  reasons.erase(Reason::none);
  std::string text;
  for (const Reason reason : reasons) {
    const auto& [name, words, sentence, remedy] = explain(reason);
    text += fmt::format("{}{}: {}{}{}.\n", words, with_codes ? fmt::format(" [{}]", name) : "",
                        sentence, remedy.empty() ? "" : "; ", remedy);
  }
  return caches.empty() ? text
                        : text + fmt::format(
                                     "The program took its binaries from {}. If that is its cache, "
                                     "remove it and tune again.\n",
                                     fmt::join(caches, " and "));
}

void sort_heaviest_first(std::vector<Result>& results) {
  std::ranges::stable_sort(results, std::greater(), [](const Result& result) {
    return std::pair(result.usage.time, result.usage.launches);
  });
}

Table results_table(const std::vector<Result>& results, Duration total) {
  std::vector<std::string> headings{"kernel", "global", "baseline", ">time",
                                    "tuned",  ">time",  "gain"};
  const bool has_shares = total > Duration{};
  if (has_shares) headings.insert(headings.begin() + 2, ">share");
  const bool has_trials = std::ranges::any_of(
      results, [](const Result& result) { return result.in_program.has_value(); });
  if (has_trials) headings.emplace_back("gain in the program");
  const bool has_copies = std::ranges::any_of(
      results, [](const Result& result) { return result.candidate.specialization != nullptr; });
  if (has_copies) headings.insert(headings.end(), {">size alone", "rewrites"});
  Table table(headings);
  for (const Result& result : results) {
    const bool is_tuned = result.outcome == Outcome::tuned;
    std::vector<std::string> row{
        shortened(result.label()),
        global_text(result.config),
        result.candidate.variant ? "reference" : size_text(result.config.shape.baseline),
        time_text(result.baseline_time()),
        is_tuned ? candidate_text({.local = result.candidate.local,
                                   .cover = result.candidate.cover,
                                   .batch = result.candidate.batch})
                 : "",
        is_tuned ? time_text(result.comparison.tuned) : "",
        verdict_text(result)};
    if (has_trials) row.push_back(result.in_program ? gain_text(*result.in_program) : "");
    if (result.candidate.specialization)
      row.insert(row.end(),
                 {fmt::format("{:.2f}x", result.size_gain), rewrites_text(result.candidate)});
    if (has_shares) {
      row.insert(row.begin() + 2, fmt::format("{:.1f}%", 100 * ratio(result.usage.time, total)));
    }
    table.add(std::move(row));
  }
  return table;
}

std::string parameters_text(const std::vector<Result>& results) {
  std::string text;
  for (const Result& result : results) {
    if (result.candidate.variant)
      text += printable(fmt::format("{} {}: {}", result.label(), result.config.shape.global.text(),
                                    values_text(result.candidate))) +
              "\n  " + printable(defines_text(result.candidate)) + '\n';
  }
  return text;
}

Json specialization_json(const Candidate& candidate) {
  if (!candidate.specialization) return {};
  const Specialization& copy = *candidate.specialization;
  Json json = Json::object();
  if (!copy.restricted.empty()) json["restrict"] = copy.restricted;
  if (!copy.constants.empty() || copy.has_constant_range) json["constants"] = Json::array();
  for (const auto& [index, bytes] : copy.constants) json["constants"].push_back(index);
  if (copy.has_virtual_ids) json["virtual_ids"] = true;
  if (copy.items > 1)
    json["items"] = {
        {"count", copy.items}, {"axis", copy.axis}, {"interleaved", copy.is_interleaved}};
  if (copy.unroll > 0) json["unroll"] = copy.unroll;
  return json;
}

Json results_json(const std::vector<Result>& results, const std::vector<DeviceFacts>& devices) {
  Json list = Json::array();
  for (const Result& result : results) {
    const auto device = std::ranges::find(devices, result.device, &DeviceFacts::id);
    const Comparison& comparison = result.comparison;
    const Peaks rates = achieved(result);
    const auto only_known = [](double rate) { return rate > 0 ? Json(rate) : Json(); };
    const auto only_tuned = [&](double gain) {
      return result.outcome == Outcome::tuned ? Json(gain) : Json();
    };
    list.push_back(
        {{"device", result.device},
         {"device_name", device != devices.end() ? device->name : ""},
         {"config_id", result.config_id},
         {"program_id", result.config.program},
         {"kernel_id", result.config.kernel_id.empty() ? Json() : Json(result.config.kernel_id)},
         {"kernel", result.config.kernel},
         {"global", result.config.shape.global},
         {"has_offset", result.config.shape.has_offset},
         {"baseline_local", result.config.shape.baseline},
         {"local", result.candidate.local},
         {"split", result.is_split()},
         {"batch", result.candidate.batch ? Json(*result.candidate.batch) : Json()},
         {"parameters", parameters_json(result.candidate)},
         {"specialization", specialization_json(result.candidate)},
         {"size_gain",
          only_tuned(result.candidate.specialization ? result.size_gain : comparison.gain())},
         {"scalars", Json(result.guards)["scalars"]},
         {"span_start", result.config.span_start()},
         {"outcome", result.outcome},
         {"reason", result.reason == Reason::none ? Json() : Json(result.reason)},
         {"detail", result.detail},
         {"remedy", explain(result.reason).remedy},
         {"baseline_ns", nanoseconds(comparison.baseline)},
         {"tuned_ns", nanoseconds(comparison.tuned)},
         {"gain", only_tuned(comparison.gain())},
         {"gain_low", only_tuned(comparison.gain_low)},
         {"gain_high", only_tuned(comparison.gain_high)},
         {"in_program", result.in_program ? Json(*result.in_program) : Json()},
         {"bytes_per_second", only_known(rates.bytes)},
         {"flops_per_second", only_known(rates.flops)},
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
