#include "tuner/cli/command.hpp"

#include <cstdio>
#include <fstream>

#include <unistd.h>

#include "common/files.hpp"
#include "common/opencl/devices.hpp"
#include "common/opencl/origin.hpp"
#include "common/text.hpp"

namespace lwstune {

std::string Invocation::text(std::string_view option) const {
  const auto found = options.find(option);
  return found != options.end() ? found->second : "";
}

double duty_of(const Invocation& call, double usual) {
  const double duty = call.has("duty") ? call.parsed("duty", parse_percent) : usual;
  if (duty < 0.01 || duty > 1) fail<UsageError>("--duty: it must be from 1% to 100%");
  return duty;
}

void say(std::string_view message) {
  std::fputs(fmt::format("lwstune: {}\n", printable(trimmed(message), true)).c_str(), stderr);
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail_on_file("write to", "standard output");
  }
}

void check_output(const Invocation& call, std::string_view option) {
  if (!call.has(option)) return;
  const fs::path file = fs::absolute(call.text(option));
  std::error_code absent;
  if (fs::equivalent(file, call.settings.store, absent))
    fail("{} is the store itself", file.string());
  if (access((fs::exists(file, absent) ? file : file.parent_path()).c_str(), W_OK) != 0)
    fail_on_file("write", file);
}

void write_output(const Invocation& call, std::string_view option, std::string_view text) {
  check_output(call, option);
  if (!(std::ofstream(call.text(option), std::ios::binary) << text << std::flush))
    fail_on_file("write", call.text(option));
}

std::string no_results_text(const Settings& settings) {
  return fmt::format("{} has no results; make some with lwstune tune -- PROGRAM, or lwstune bench",
                     settings.store);
}

std::vector<Device> present_devices() {
  const Variables before = driver_variables();
  open_loader();
  std::vector<Device> devices = all_devices();
  for (const auto& [name, value] : before) setenv(name.c_str(), value.c_str(), 1);
  return devices;
}

void require_store(const Settings& settings) {
  if (!fs::exists(settings.store))
    fail("there is no store at {}; lwstune tune makes one", settings.store);
}

std::string stored_device_choice(const Settings& settings) {
  // Up to two digits are a device index; a longer number is part of a name, such as 4090.
  const std::string& choice = settings.device;
  if (choice.empty() || choice.size() > 2 ||
      choice.find_first_not_of("0123456789") != std::string::npos) {
    return choice;
  }
  return choose_device(present_devices(), choice).facts.id.text;
}

ReportFormat report_format(const Invocation& call) {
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

}  // namespace lwstune
