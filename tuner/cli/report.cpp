#include "tuner/report/report.hpp"

#include "tuner/cli/command.hpp"

namespace lwstune {
namespace {

int report(const Invocation& call) {
  const ReportFormat format = report_format(call);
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
          {output_option, format_option, kernel_option, json_option},
          report};
}

}  // namespace lwstune
