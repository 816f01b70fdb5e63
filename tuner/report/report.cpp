#include "tuner/report/report.hpp"

#include <algorithm>

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <set>
#include <span>

#include "store/database/records.hpp"
#include "store/formats/json.hpp"
#include "tuner/report/candidates.hpp"
#include "tuner/report/listing.hpp"
#include "tuner/report/page.hpp"
#include "tuner/report/throughput.hpp"

namespace lwstune {
namespace {

// The page has landscapes (all candidates' timings) only for this many results, those with the most
// device time. More would make it slow to write and to open.
constexpr size_t most_landscapes = 1000;

std::string date_text(Date date) {
  return fmt::format("{:%F}", fmt::gmtime(date.time_since_epoch().count()));
}

std::string origin_text(const DeviceReport& part) {
  return fmt::format("Tuned on {}{}{}", date_text(part.date),
                     part.commands.empty() ? " from workload files or the library" : " for: ",
                     fmt::join(part.commands, "; "));
}

std::string verdict_of(const DeviceReport& part) {
  const Payoff& payoff = part.payoff;
  const auto has = [&](Outcome outcome) {
    return std::ranges::count(part.results, outcome, &Result::outcome) > 0;
  };
  std::string text = has(Outcome::tuned) ? "Some kernels run faster"
                     : has(Outcome::pending) || has(Outcome::skipped)
                         ? "No kernel has been made faster so far"
                         : "The kernels are as fast already as lwstune can make them";
  if (payoff.runs_to_repay())
    text =
        fmt::format("The kernels run {:.2f} times as fast, in {} instead of {} for each run",
                    payoff.gain(), format_duration(payoff.after), format_duration(payoff.before));
  if (part.binaries.empty() || part.build_time() == Duration{}) return text + '.';
  return fmt::format("{}, {} stored binaries spare up to {} of compiling at start-up.", text,
                     has(Outcome::tuned) ? "and" : "but", format_duration(part.build_time()));
}

std::vector<std::string> findings(const DeviceReport& part) {
  const auto tuned = std::ranges::count(part.results, Outcome::tuned, &Result::outcome);
  std::vector<std::string> lines{
      origin_text(part), verdict_of(part),
      fmt::format("{} of {} tuned. {}", tuned, counted(part.results.size(), "launch"),
                  payoff_text(part.results))};
  for (const Trial& trial : part.trials) lines.push_back(trial_text(trial));
  if (!part.binaries.empty())
    lines.push_back(fmt::format("{} of {} stored.", counted(part.binaries.size(), "binary"),
                                format_bytes(part.binary_size())));
  if (part.peaks) lines.push_back(peaks_text(*part.peaks));
  return lines;
}

std::string as_text(const DeviceReport& part) {
  std::string text = printable(device_text(part.device)) + "\n\n";
  for (const std::string& line : findings(part)) text += printable(line) + '\n';
  return text + '\n' + results_text(part.results, part.payoff.before) + '\n' +
         reasons_text(part.results, false) + '\n';
}

std::string as_markdown(const DeviceReport& part) {
  const auto items = [](const std::string& lines) {
    std::string list;
    for (const std::string_view line : split(lines, '\n'))
      list += line.empty() ? "" : "- " + markdown_text(line) + '\n';
    return list;
  };
  std::string text = "# " + markdown_text(device_text(part.device)) + "\n\n";
  for (const std::string& line : findings(part)) text += markdown_text(line) + "\n\n";
  return text + results_table(part.results, part.payoff.before).markdown() + '\n' +
         items(parameters_text(part.results) + reasons_text(part.results, false)) + '\n';
}

std::string as_csv(const std::vector<DeviceReport>& report) {
  std::string text =
      "device,device_name,driver,config_id,kernel,global,baseline_local,local,split,parameters,"
      "outcome,reason,baseline_ns,tuned_ns,gain,gain_low,gain_high,in_program_gain,cost_ns,program_"
      "launches,program_ns,rewrites,size_gain\r\n";
  for (const DeviceReport& part : report) {
    for (const Result& result : part.results) {
      const Comparison& gain = result.comparison;
      const auto number = [](bool is_known, auto value) {
        return is_known ? fmt::format("{}", value) : "";
      };
      const bool is_timed = gain.baseline > Duration{};
      const bool is_tuned = result.outcome == Outcome::tuned;
      text += fmt::format(
          "{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}\r\n",
          csv_text(result.device.text), csv_text(part.device.name), csv_text(part.device.driver),
          csv_text(result.config_id.text), csv_text(result.config.kernel),
          result.config.shape.global.text(), result.config.shape.baseline.text(),
          result.candidate.local.text(), result.is_split(),
          csv_text(result.candidate.variant ? values_text(result.candidate) : ""),
          name_of(result.outcome), name_of(result.reason), number(is_timed, gain.baseline.count()),
          number(is_timed, gain.tuned.count()), number(is_tuned, gain.gain()),
          number(is_tuned, gain.gain_low), number(is_tuned, gain.gain_high),
          number(result.in_program.has_value(), result.in_program.value_or(Comparison{}).gain()),
          result.cost.count(), result.usage.launches, result.usage.time.count(),
          csv_text(rewrites_text(result.candidate)),
          number(is_tuned, result.candidate.specialization ? result.size_gain : gain.gain()));
    }
  }
  return text;
}

Json as_json(const DeviceReport& part) {
  const std::optional<uint64_t> runs = part.payoff.runs_to_repay();
  Json json = {{"device", part.device},
               {"date", date_text(part.date)},
               {"commands", part.commands},
               {"verdict", verdict_of(part)},
               {"gain", part.payoff.gain()},
               {"before_ns", part.payoff.before.count()},
               {"after_ns", part.payoff.after.count()},
               {"after_sizes_ns", part.payoff.after_sizes.count()},
               {"cost_ns", part.payoff.cost.count()},
               {"runs_to_repay", runs ? Json(*runs) : Json()},
               {"peaks", part.peaks ? Json(*part.peaks) : Json()},
               {"trials", part.trials},
               {"binaries",
                {{"count", part.binaries.size()},
                 {"bytes", part.binary_size().count},
                 {"build_ns", part.build_time().count()}}}};
  json["results"] = results_json(part.results, {part.device});
  return json;
}

// For each of the heaviest results, a list of [size, median, status, samples, is baseline,
// parameters].
Json landscapes_of(const DeviceReport& part, const LayeredStore& stores) {
  Json list = Json::array();
  for (const Result& result :
       std::span(part.results).first(std::min(part.results.size(), most_landscapes))) {
    Json points = Json::array();
    const Landscape landscape =
        stores.landscape(result.device, result.config_id, result.guards).value_or(Landscape{});
    for (const auto& [candidate, status, samples] : landscape.timings) {
      const bool is_baseline =
          result.candidate.variant
              ? candidate.parameters() == landscape.reference
              : candidate.local == result.config.shape.baseline && !candidate.specialization;
      // The picture is of the sizes of one program.
      if (candidate.program_key().second != result.candidate.program_key().second) continue;
      points.push_back(Json::array({candidate.local, median(samples).count(), status,
                                    samples.size(), is_baseline, values_text(candidate)}));
    }
    list.push_back(std::move(points));
  }
  return list;
}

std::string as_page(const std::vector<DeviceReport>& report, const LayeredStore& stores) {
  Json data = {{"devices", Json::array()}};
  for (const std::string_view name : names(Reason{})) {
    const Explanation& reason = explain(parse_name<Reason>(name));
    data["reasons"][std::string(name)] = {{"words", reason.words}, {"sentence", reason.sentence}};
  }
  for (const DeviceReport& part : report) {
    data["devices"].push_back(as_json(part));
    data["devices"].back()["landscapes"] = landscapes_of(part, stores);
  }
  return page_with(dump(data));
}

}  // namespace

Bytes DeviceReport::binary_size() const {
  Bytes total;
  for (const BinaryEntry& entry : binaries) total += entry.size;
  return total;
}

Duration DeviceReport::build_time() const {
  Duration total{};
  for (const BinaryEntry& entry : binaries) total += entry.build_time;
  return total;
}

std::vector<DeviceReport> gather_report(const LayeredStore& stores, const Filter& filter) {
  std::map<DeviceId, DeviceReport> parts;
  const std::vector<Result> results = effective_results(stores.results());
  for (const Result& result : results) {
    if (filter.picks(result)) parts[result.device].results.push_back(result);
  }
  // Only those that spare a host a build: not copies, and not those of kernels that are filtered
  // out.
  std::set<ProgramId> copies;
  std::set<ProgramId> picked;
  for (const Result& result : results) {
    if (filter.picks(result)) picked.insert({result.config.program, result.candidate_program});
    if (result.candidate.specialization) copies.insert(result.candidate_program);
  }
  for (const BinaryEntry& entry : stores.binaries()) {
    if (!entry.is_superseded && !copies.contains(entry.program) &&
        (picked.contains(entry.program) || filter.any_kernel()))
      parts[entry.device].binaries.push_back(entry);
  }
  std::vector<DeviceReport> report;
  for (const DeviceFacts& device : stores.devices()) {
    DeviceReport& part = parts[device.id];
    if (part.results.empty()) continue;
    part.device = device;
    sort_heaviest_first(part.results);
    part.payoff = Payoff::of(part.results);
    part.date = std::ranges::max(part.results, {}, &Result::date).date;
    std::set<std::string> digests;
    for (const Result& result : part.results) {
      if (!digests.insert(result.command).second) continue;
      const auto record = stores.first([&](const Store& store) {
        return find_record(store, device.id, RecordKind::command, result.command);
      });
      if (record && std::ranges::count(part.commands, record->value) == 0)
        part.commands.push_back(record->value);
    }
    part.peaks = stores.first([&](const Store& store) { return find_peaks(store, device.id); });
    stores.each([&](const Store& store) {
      if (part.trials.empty()) part.trials = trials_of(store, device.id);
    });
    report.push_back(std::move(part));
  }
  return report;
}

std::string format_report(const std::vector<DeviceReport>& report, ReportFormat format,
                          const LayeredStore& stores) {
  if (format == ReportFormat::csv) return as_csv(report);
  if (format == ReportFormat::html) return as_page(report, stores);
  std::string text;
  Json list = Json::array();
  for (const DeviceReport& part : report) {
    if (format == ReportFormat::json) list.push_back(as_json(part));
    for (size_t at = 0; format == ReportFormat::json && at < part.results.size(); ++at) {
      if (part.results[at].candidate.variant)
        list.back()["results"][at]["candidates"] = timings_json(part.results[at], stores);
    }
    if (format == ReportFormat::text) text += as_text(part);
    if (format == ReportFormat::markdown) text += as_markdown(part);
  }
  return (format == ReportFormat::json ? dump(list, 2) : std::string(trimmed(text))) + '\n';
}

}  // namespace lwstune
