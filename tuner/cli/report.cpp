#include "tuner/report/report.hpp"

#include "tuner/cli/command.hpp"

namespace lwstune {
namespace {

ReportFormat format_of(const Invocation& call) {
  if (call.has("format"))
    return call.parsed("format", [](const std::string& name) {
      return parse_name<ReportFormat>(lowercase(name) == "md" ? "markdown" : lowercase(name));
    });
  if (!call.has("output")) return call.has("json") ? ReportFormat::json : ReportFormat::text;
  static const std::map<std::string, ReportFormat> by_extension{
      {".txt", ReportFormat::text}, {".md", ReportFormat::markdown}, {".json", ReportFormat::json},
      {".csv", ReportFormat::csv},  {".html", ReportFormat::html},   {".htm", ReportFormat::html}};
  const auto found =
      by_extension.find(lowercase(fs::path(call.text("output")).extension().native()));
  if (call.has("json") && found != by_extension.end() && found->second != ReportFormat::json)
    fail<UsageError>("--json does not go with the name {}", call.text("output"));
  if (call.has("json")) return ReportFormat::json;
  if (found == by_extension.end())
    fail<UsageError>("{} does not end in .html, .md, .json, .csv or .txt; give --format",
                     call.text("output"));
  return found->second;
}

int report(const Invocation& call) {
  const ReportFormat format = format_of(call);
  const LayeredStore stores = LayeredStore::read(call.settings);
  const std::vector<DeviceFacts> devices = stores.devices();
  const std::vector<DeviceReport> parts = gather_report(
      stores, Filter(devices, stored_device_choice(call.settings), call.text("kernel")));
  if (parts.empty()) {
    const std::string why = gather_report(stores, Filter(devices, "")).empty()
                                ? no_results_text(call.settings)
                                : "no result matches";
    // Fail if a file was asked for, so that a script does not go on without it.
    if (call.has("output") || format == ReportFormat::html) fail("{}", why);
    say(why);
    if (format < ReportFormat::json) return 0;
  }
  const std::string text = format_report(parts, format, stores);
  call.has("output") ? write_output(call, "output", text) : print(text);
  return 0;
}

}  // namespace

Command report_command() {
  return {"report",
          "Show what tuning bought, or write it as a page, Markdown, JSON or CSV",
          Operands::none,
          "store shipped-store device",
          {output_option,
           {"format", "FORMAT",
            "text, markdown, json, csv or html; by default the file's extension says"},
           kernel_option,
           json_option},
          report};
}

}  // namespace lwstune
