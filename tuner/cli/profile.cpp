#include "tuner/report/profile.hpp"

#include "common/text.hpp"
#include "tuner/cli/injection.hpp"
#include "tuner/report/trace.hpp"

namespace lwstune {
namespace {

void show(const Invocation& call, const Observed& run) {
  if (run.journal.launches.empty() && !call.has("json"))
    say(run.journal.saw_opencl ? no_launches_text(run.journal) : saw_no_opencl);
  if (const uint64_t recorded = run.journal.counts[Counter::recording]; recorded > 0)
    say(fmt::format(
        "{} ran from a command buffer or a recording, where a kernel has no time of its own",
        counted(recorded, "launch")));
  const ProgramProfile found(
      run.journal,
      LayeredStore::read(call.settings, [](const std::exception& error) { say(error.what()); }),
      run.wall);
  const bool wants_json = call.has("json") || lowercase(call.text("output")).ends_with(".json");
  if (call.has("output")) {
    write_output(call, "output", wants_json ? found.json() : found.text());
  } else if (run.journal.saw_opencl || wants_json) {
    std::fputs((wants_json ? found.json() : found.text()).c_str(), stderr);
  }
  if (call.has("trace")) write_output(call, "trace", trace_text(run.journal));

  uint64_t launches = run.journal.counts[Counter::unlisted];
  for (const Result& result : run.journal.launches) launches += result.usage.launches;
  if (launches > run.journal.trace.size()) {
    say(counted(launches - run.journal.trace.size(), "launch") +
        " not timed: never waited for, or past the limits of a profile");
  }
}

int profile(const Invocation& call) {
  for (const char* option : {"output", "trace"}) check_output(call, option);
  catch_stop_signals();
  const Observed run =
      observe_host(call, call.has("untuned") ? Mode::profile_untuned : Mode::profile);
  return exit_like(after_host(run.status, [&] { show(call, run); }));
}

}  // namespace

Command profile_command() {
  return {"profile",
          "Run a program and show its device time by kernel",
          Operands::program,
          "store shipped-store no-binaries no-split no-specialize no-predict nearest door",
          {{"untuned", "", "Leave every size as the program gives it"},
           {"trace", "FILE", "Also write a trace that opens in Perfetto"},
           output_option,
           json_option},
          profile};
}

}  // namespace lwstune
