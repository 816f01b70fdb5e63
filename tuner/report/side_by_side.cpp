#include "tuner/report/side_by_side.hpp"

#include <algorithm>
#include <cmath>

#include "common/result_text.hpp"
#include "store/formats/json.hpp"
#include "tuner/report/listing.hpp"
#include "tuner/report/page.hpp"

namespace lwstune {
namespace {

std::string change_text(std::optional<double> factor) {
  return factor ? fmt::format("{:+.1f}%", 100 * (*factor - 1)) : "";
}

std::string choice_text(const TimedConfig& config) {
  const Candidate& candidate = config.result.candidate;
  return candidate.specialization ? size_text(candidate.local) + " specialized"
                                  : candidate_text(candidate);
}

std::string remark(const Match& match) {
  const std::string cause = match.has_new_code()        ? "new code"
                            : match.has_new_arguments() ? "new arguments"
                                                        : "";
  return !match.is_regression ? cause : cause.empty() ? "regression" : "regression, " + cause;
}

Table table_of(const Pairing& pairing) {
  Table table({"kernel", "global", "A's size", ">time", "B's size", ">time", ">change", ">range",
               ">A's size on B", ">B's size on A", ""});
  for (const Match& match : pairing.matches) {
    const auto& [before, after] = std::tie(match.before, match.after);
    table.add({after.result.label(), global_text(after.result.config), choice_text(before),
               time_text(before.time), choice_text(after), time_text(after.time),
               change_text(match.change()),
               fmt::format("{:+.0f}% to {:+.0f}%", 100 * (match.low - 1), 100 * (match.high - 1)),
               change_text(match.cost_after), change_text(match.cost_before), remark(match)});
  }
  for (const TimedConfig& config : pairing.appeared)
    table.add({config.result.label(), global_text(config.result.config), "", "",
               choice_text(config), time_text(config.time), "", "", "", "", "appeared"});
  for (const TimedConfig& config : pairing.vanished)
    table.add({config.result.label(), global_text(config.result.config), choice_text(config),
               time_text(config.time), "", "", "", "", "", "", "vanished"});
  return table;
}

std::string summary_of(const Pairing& pairing, std::optional<double> threshold) {
  std::string text;
  const size_t count = pairing.matches.size();
  if (threshold && count > 0)
    text = fmt::format(
        "{} of more than {:g}%. ",
        pairing.regressions() > 0 ? counted(pairing.regressions(), "regression") : "No regression",
        100 * *threshold);
  double logs = 0;
  for (const Match& match : pairing.matches) logs += std::log(match.change());
  if (count > 0)
    text += fmt::format("B takes {:.2f}x A's time, as a geometric mean; {} changed size. ",
                        std::exp(logs / static_cast<double>(count)),
                        std::ranges::count_if(pairing.matches, &Match::has_new_choice));
  return text + fmt::format("{} in common, {} appeared and {} vanished.", counted(count, "launch"),
                            pairing.appeared.size(), pairing.vanished.size());
}

std::string section(const Pairing& pairing, std::optional<double> threshold, ReportFormat format) {
  const auto heading = [](const Side* side) {
    return printable(device_text(side->device) + " in " + side->source);
  };
  const std::string a = heading(pairing.before);
  const std::string b = heading(pairing.after);
  const std::string summary = summary_of(pairing, threshold);
  const Table table = table_of(pairing);
  if (format == ReportFormat::markdown)
    return fmt::format("**{}**\n\n- A: {}\n- B: {}\n\n{}\n", markdown_text(summary),
                       markdown_text(a), markdown_text(b), table.markdown());
  if (format == ReportFormat::text)
    return fmt::format("A: {}\nB: {}\n\n{}\n{}\n\n", a, b, table.text(), summary);
  return fmt::format(
      "<h1>{}</h1>\n<p class=\"soft\">A: {}</p>\n<p class=\"soft\">B: {}</p>\n<p "
      "class=\"verdict{}\">{}</p>\n{}"
      "<p class=\"soft\">Times are of one launch, as tuned. The range allows for the noise between "
      "two passes, and a regression is a launch whose whole range is over the threshold. "
      "<i>A's size on B</i> is how much slower B is with A's local work size than with its own, "
      "where B measured that.</p>\n",
      html_text(pairing.after->device.name), html_text(a), html_text(b),
      pairing.regressions() > 0 ? " failed" : "", html_text(summary), table.html());
}

std::string as_csv(const std::vector<Pairing>& pairings) {
  std::string text =
      "a_device,b_device,kernel,global,a_local,a_ns,b_local,b_ns,ratio,ratio_low,ratio_high,"
      "remark\r\n";
  for (const Pairing& pairing : pairings) {
    const auto cells = [](const TimedConfig* config) {
      return config != nullptr ? fmt::format("{},{}", choice_text(*config), config->time.count())
                               : ",";
    };
    const auto add = [&](const TimedConfig* before, const TimedConfig* after,
                         const std::string& ratios, const std::string& note) {
      const Result& result = (after != nullptr ? after : before)->result;
      text += fmt::format("{},{},{},{},{},{},{},{}\r\n", csv_text(pairing.before->device.name),
                          csv_text(pairing.after->device.name), csv_text(result.label()),
                          global_text(result.config), cells(before), cells(after), ratios,
                          csv_text(note));
    };
    for (const Match& match : pairing.matches)
      add(&match.before, &match.after,
          fmt::format("{},{},{}", match.change(), match.low, match.high), remark(match));
    for (const TimedConfig& config : pairing.appeared) add(nullptr, &config, ",,", "appeared");
    for (const TimedConfig& config : pairing.vanished) add(&config, nullptr, ",,", "vanished");
  }
  return text;
}

Json as_json(const Pairing& pairing) {
  const auto optional = [](std::optional<double> number) {
    return number ? Json(*number) : Json();
  };
  const auto describe = [](const Side* side) {
    return Json{{"store", side->source}, {"device", side->device}};
  };
  const auto list = [](const std::vector<TimedConfig>& configs) {
    Json json = Json::array();
    for (const auto& [result, time, fastest, in_program] : configs)
      json.push_back({{"config_id", result.config_id},
                      {"kernel", result.config.kernel},
                      {"global", result.config.shape.global},
                      {"ns", time.count()}});
    return json;
  };
  Json rows = Json::array();
  for (const Match& match : pairing.matches) {
    const Result& before = match.before.result;
    const Result& after = match.after.result;
    rows.push_back({{"config_id", before.config_id},
                    {"kernel", before.config.kernel},
                    {"global", before.config.shape.global},
                    {"a_local", before.candidate.local},
                    {"a_split", before.is_split()},
                    {"a_ns", match.before.time.count()},
                    {"b_local", after.candidate.local},
                    {"b_split", after.is_split()},
                    {"b_ns", match.after.time.count()},
                    {"ratio", match.change()},
                    {"ratio_low", match.low},
                    {"ratio_high", match.high},
                    {"a_size_on_b", optional(match.cost_after)},
                    {"b_size_on_a", optional(match.cost_before)},
                    {"new_code", match.has_new_code()},
                    {"regression", match.is_regression}});
  }
  return {{"a", describe(pairing.before)},
          {"b", describe(pairing.after)},
          {"launches", rows},
          {"appeared", list(pairing.appeared)},
          {"vanished", list(pairing.vanished)},
          {"unmatched", pairing.appeared.size() + pairing.vanished.size()}};
}

}  // namespace

std::string format_comparison(const std::vector<Pairing>& pairings, std::optional<double> threshold,
                              ReportFormat format) {
  if (format == ReportFormat::csv) return as_csv(pairings);
  Json list = Json::array();
  std::string text;
  for (const Pairing& pairing : pairings)
    format == ReportFormat::json ? list.push_back(as_json(pairing))
                                 : void(text += section(pairing, threshold, format));
  if (format == ReportFormat::html) return plain_page(text);
  return (format == ReportFormat::json ? dump(list, 2) : std::string(trimmed(text))) + '\n';
}

}  // namespace lwstune
