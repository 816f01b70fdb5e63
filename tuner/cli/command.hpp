#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/settings.hpp"

#include "common/opencl/devices.hpp"
#include "tuner/report/report_format.hpp"
#include "tuner/worker/process.hpp"

namespace lwstune {

// A parsed command line.
struct Invocation {
  Settings settings;
  Variables flags;  // Settings given as flags, keyed by their environment variables' names.
  std::map<std::string, std::string, std::less<>> options;
  std::vector<std::string> operands;
  CommandLine program;  // What follows "--".

  bool has(std::string_view option) const { return options.contains(option); }
  // Empty if the option was not given.
  std::string text(std::string_view option) const;

  // Parses an option's value. An error from `parse` becomes a usage error that names the option.
  template <class Parse>
  auto parsed(std::string_view option, const Parse& parse) const {
    try {
      return parse(text(option));
    } catch (const Error& error) {
      fail<UsageError>("--{}: {}", option, error.what());
    }
  }
};

struct Option {
  std::string_view name;
  std::string_view placeholder;  // Empty for a switch.
  std::string_view help;
};

constexpr Option json_option{"json", "", "Print JSON"};
constexpr Option kernel_option{"kernel", "TEXT", "Only kernels with this text in their name"};

constexpr Option output_option{"output", "FILE", "Write to this file"};
// The exit status of `compare` after a regression, and of `run --fail-on-miss`.
constexpr int failed_check_status = 3;

constexpr Option format_option{
    "format", "FORMAT", "text, markdown, json, csv or html; by default the file's extension says"};

// What --format, --json and the name of --output ask for.
ReportFormat report_format(const Invocation& call);

// Throws UsageError unless --duty is from 1% to 100%.
double duty_of(const Invocation& call, double usual);

enum class Operands : uint8_t { none, one_file, kernel, sides, program, files_or_program };

// A subcommand, described as data so that only main.cpp includes the slow-to-compile CLI11 header.
struct Command {
  std::string_view name;
  std::string_view summary;
  Operands operands;
  std::string_view settings;  // The names of the settings it accepts, separated by spaces.
  std::vector<Option> options;
  int (*run)(const Invocation&);
};

Command tune_command();
Command run_command();
Command bench_command();
Command devices_command();
Command list_command();
Command show_command();
Command replay_command();
Command export_command();
Command import_command();
Command prune_command();
Command check_command();
Command profile_command();
Command report_command();
Command compare_command();
Command serve_command();
Command status_command();

// Prints "lwstune: MESSAGE" to stderr.
void say(std::string_view message);
// Writes to stdout, and throws if that fails.
void print(std::string_view text);
// Throws if the option names a file that cannot be written, or the store itself.
void check_output(const Invocation& call, std::string_view option);
void write_output(const Invocation& call, std::string_view option, std::string_view text);
std::string no_results_text(const Settings& settings);
// Lists all devices, and then restores the driver variables for workers to inherit: some ICD
// loaders truncate lists in the environment as they parse them.
std::vector<Device> present_devices();
// Throws, with the remedy, if there is no such store.
void require_store(const Settings& settings);
// Returns --device as a filter for a store. An index is turned into that device's id.
std::string stored_device_choice(const Settings& settings);

}  // namespace lwstune
