// Turns the commands' descriptions into a parser, and errors into exit statuses.
#include <CLI/CLI.hpp>
#include <algorithm>

#include "common/files.hpp"
#include "common/text.hpp"
#include "tuner/cli/command.hpp"

namespace lwstune {
namespace {

using Given = std::map<std::string, std::string, std::less<>>;

void add_option(CLI::App& parser, const Option& option, Given& given) {
  const std::string name(option.name);
  const std::string help(option.help);
  // A switch, unless it is given names after a =.
  if (name == "trust") {
    parser.add_flag("--trust{1}", help)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
        ->each([&given, name](const std::string& text) { given[name] = text; });
    return;
  }
  if (option.placeholder.empty()) {
    parser
        .add_flag_function(
            "--" + name, [&given, name](int64_t /*count*/) { given[name] = "1"; }, help)
        ->disable_flag_override();
    return;
  }
  const auto keep = [&given, name](const std::string& text) {
    if (text.empty()) fail<UsageError>("--{} needs a value", name);
    given[name] = text;
  };
  parser
      .add_option_function<std::string>((name == output_option.name ? "-o,--" : "--") + name, keep,
                                        help)
      ->type_name(std::string(option.placeholder))
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

void add_command(CLI::App& app, const Command& command, Given& settings, Invocation& call) {
  CLI::App& parser = *app.add_subcommand(std::string(command.name), std::string(command.summary));
  if (command.operands == Operands::one_file)
    parser.add_option("FILE", call.operands)->required()->expected(1);
  if (command.operands == Operands::kernel)
    parser.add_option("KERNEL", call.operands, "Its name, or part of it")->required()->expected(1);
  if (command.operands == Operands::sides)
    parser.add_option("SIDE", call.operands,
                      "Stores, or devices of the store; by default all its devices");
  if (command.operands == Operands::files_or_program) {
    parser.add_option("FILE", call.operands, "Workload files, or folders of them");
  }
  if (command.operands >= Operands::program) {
    parser.footer(
        fmt::format("A program goes last: lwstune {} [OPTIONS] -- PROGRAM ARGS...", command.name));
  }
  for (const std::string& name : words(command.settings)) {
    const Setting& setting = *std::ranges::find(settings_table(), name, &Setting::name);
    const bool shows_default = !setting.placeholder.empty() && !setting.fallback.empty();
    const std::string help = shows_default ? fmt::format("{} [{}]", setting.help, setting.fallback)
                                           : std::string(setting.help);
    add_option(parser, {setting.name, setting.placeholder, help}, settings);
  }
  for (const Option& option : command.options) add_option(parser, option, call.options);
}

void apply_settings(const Given& given, Invocation& call) {
  for (const Setting& setting : settings_table()) {
    const auto found = given.find(setting.name);
    if (found == given.end()) continue;
    try {
      setting.assign(call.settings, found->second);
    } catch (const Error& error) {
      fail<UsageError>("--{}: {}", setting.name, error.what());
    }
    call.flags[setting.variable()] = found->second;
  }
  call.settings = Settings::from_environment(call.flags);
  std::error_code unreadable;
  if (given.contains("shipped-store") && !fs::exists(call.settings.shipped_store, unreadable))
    say("there is no shipped store at " + call.settings.shipped_store);
}

int dispatch(const CommandLine& arguments) {
  const std::vector<Command> commands{
      tune_command(),    run_command(),    profile_command(), bench_command(),
      devices_command(), list_command(),   show_command(),    report_command(),
      compare_command(), export_command(), import_command(),  prune_command(),
      check_command(),   replay_command(), serve_command(),   status_command()};
  CLI::App app("Finds the fastest OpenCL local work sizes for a program, and applies them.",
               "lwstune");
  app.set_version_flag("--version", "lwstune " LWSTUNE_VERSION);
  app.require_subcommand(0, 1);
  app.footer(
      "Start with: lwstune tune -- PROGRAM ARGS...  and then: lwstune run -- PROGRAM ARGS...");

  Invocation call;
  Given settings;
  const auto named =
      std::ranges::find(commands, arguments.empty() ? "" : arguments[0], &Command::name);
  // Build only the named command's parser, since this time delays every host under `run`.
  for (const Command& command : commands) {
    if (named == commands.end() || &command == &*named) add_command(app, command, settings, call);
  }
  const bool takes_program = named != commands.end() && named->operands >= Operands::program;
  const auto dashes = takes_program ? std::ranges::find(arguments, "--") : arguments.end();
  try {
    app.parse(CommandLine(std::make_reverse_iterator(dashes), arguments.rend()));
  } catch (const CLI::Success& success) {
    return app.exit(success);
  } catch (const CLI::ParseError& error) {
    if (named == commands.end())
      fail<UsageError>("'{}' is not a command{}; see lwstune --help", arguments[0],
                       arguments[0].starts_with('-') ? ", and options go after one" : "");
    fail<UsageError>("{}; see lwstune {} --help{}", error.what(), named->name,
                     takes_program && dashes == arguments.end() ? ". A program goes after --" : "");
  }
  if (named == commands.end()) fail<UsageError>("name a command\n\n{}", app.help());
  if (dashes != arguments.end()) call.program.assign(dashes + 1, arguments.end());
  if (call.program.empty() && (dashes != arguments.end() || named->operands == Operands::program)) {
    fail<UsageError>("name a program: lwstune {} -- PROGRAM ARGS...", named->name);
  }
  apply_settings(settings, call);
  return named->run(call);
}

}  // namespace
}  // namespace lwstune

int main(int argc, char** argv) {
  const lwstune::StandardStreamsGuard streams;
  try {
    return lwstune::dispatch({argv + 1, argv + argc});
  } catch (const lwstune::UsageError& error) {
    lwstune::say(error.what());
    return 2;
  } catch (const std::exception& error) {
    lwstune::say(error.what());
    return 1;
  }
}
