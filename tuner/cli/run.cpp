#include <sys/wait.h>
#include <cstdio>

#include "store/spool/journal.hpp"
#include "store/spool/spool.hpp"
#include "tuner/cli/injection.hpp"
#include "tuner/report/stats.hpp"

namespace lwstune {
namespace {

Variables variables_for(const Invocation& call, const fs::path& stats = {}) {
  if (!call.has("capture")) return host_variables(call, Mode::run, {}, stats);
  const PassFolder inbox{Spool(call.settings.store).inbox()};
  try {
    inbox.make();
  } catch (const Error& error) {
    say(fmt::format("{}; nothing is captured", error.what()));
    return host_variables(call, Mode::run, {}, stats);
  }
  const bool is_full =
      Spool(call.settings.store).size().count > call.settings.capture_limit.count / 2;
  Journal::drop_ended(inbox.journal(), is_full ? 0 : spared_journals);
  return host_variables(call, Mode::capture, inbox.path, stats);
}

[[noreturn]] void become_program(const Invocation& call) {
  Variables variables;
  try {
    variables = variables_for(call);
  } catch (const std::exception& error) {
    run_bare(call.program, error);
  }
  execute(call.program, variables);
}

int run_with_stats(const Invocation& call) {
  std::optional<ScratchFolder> scratch;
  PassFolder pass;
  Variables variables;
  try {
    pass = {scratch.emplace().path()};
    make_private_folders(pass.journal());
    variables = variables_for(call, pass.path);
  } catch (const std::exception& error) {
    scratch.reset();
    if (call.has("fail-on-miss")) throw;
    say(fmt::format("{}; nothing is counted", error.what()));
    become_program(call);
  }
  catch_stop_signals();
  const int status = run_host(call.program, variables);
  const Journal journal = Journal::read(pass.journal());
  const std::vector<Miss> misses = explain_misses(
      journal, journal.launches.empty()
                   ? LayeredStore({})
                   : LayeredStore::read(call.settings, [](const std::exception& /*error*/) {}));
  const Counts& counts = journal.counts;
  const bool has_failed =
      call.has("fail-on-miss") && (counts[Counter::miss] + counts[Counter::refused] > 0 ||
                                   !journal.saw_opencl || journal.is_incomplete);
  if (call.has("json")) {
    std::fputs(stats_json(counts, misses).c_str(), stderr);
  } else if (!journal.saw_opencl) {
    say(saw_no_opencl);
  } else if (call.has("stats") || has_failed) {
    std::fputs(stats_text(counts, misses).c_str(), stderr);
  }
  return has_failed && status == 0 ? W_EXITCODE(failed_check_status, 0) : status;
}

int run(const Invocation& call) {
  std::error_code unreadable;
  // Warn only about a store named with --store, which may be a typo. The default may not exist yet.
  if (call.flags.contains("LWSTUNE_STORE") && !call.has("capture") &&
      !fs::exists(call.settings.store, unreadable) &&
      !fs::exists(call.settings.shipped_store, unreadable)) {
    say(fmt::format("there is no store at {}; the program runs as it is", call.settings.store));
  }
  if (call.has("stats") || call.has("json") || call.has("fail-on-miss"))
    return exit_like(run_with_stats(call));
  become_program(call);
}

}  // namespace

Command run_command() {
  return {"run",
          "Run a program with the stored sizes and binaries",
          Operands::program,
          "store shipped-store no-binaries no-split no-specialize no-predict nearest door level "
          "trust specialize capture-limit "
          "shape-limit scalar-sets",
          {{"capture", "",
            "Hand what the store lacks to lwstune serve, and take up its results while running"},
           {"stats", "", "Afterwards, count the hits, and say why each miss missed"},
           {"fail-on-miss", "",
            "Exit with 3 if the program succeeds but a launch missed, or no OpenCL call was seen"},
           {"json", "", "The same counts as JSON"}},
          run};
}

}  // namespace lwstune
