#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/settings.hpp"

#include "runtime/devices.hpp"
#include "tuner/process.hpp"

namespace lwstune {

// One use of a command, as parsed.
struct Invocation {
  Settings settings;
  Variables flags;  // The settings that were given as flags, under their variables' names.
  std::map<std::string, std::string, std::less<>> options;
  std::vector<std::string> operands;
  CommandLine program;  // What follows "--".

  bool has(std::string_view option) const { return options.contains(option); }
  // Empty if the option was not given.
  std::string text(std::string_view option) const;

  // Makes a complaint of `parse` a usage error that names the option.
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

enum class Operands : uint8_t { none, one_file, sides, program, files_or_program };

// Described as data, so that only main.cpp needs the parser's heavy header.
struct Command {
  std::string_view name;
  std::string_view summary;
  Operands operands;
  std::string_view settings;  // Names from the table of settings, between spaces.
  std::vector<Option> options;
  int (*run)(const Invocation&);
};

Command tune_command();
Command run_command();
Command bench_command();
Command devices_command();
Command list_command();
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

// A line on stderr, after our name.
void say(std::string_view message);
// Throws if stdout cannot take it.
void print(std::string_view text);
// Throws if the option names a file that cannot be written, or must not be.
void check_output(const Invocation& call, std::string_view option);
void write_output(const Invocation& call, std::string_view option, std::string_view text);
std::string no_results_text(const Settings& settings);
// All devices. The environment stays fit for a worker, though some loaders cut lists in it.
std::vector<Device> present_devices();
// Throws, with the remedy, if there is no such store.
void require_store(const Settings& settings);
// --device as text that picks from a store, where an index means nothing.
std::string stored_device_choice(const Settings& settings);

}  // namespace lwstune
