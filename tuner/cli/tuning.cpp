#include "tuner/cli/tuning.hpp"

#include <set>

#include "store/database/layered_store.hpp"
#include "store/formats/json.hpp"
#include "tuner/cli/progress.hpp"
#include "tuner/report/listing.hpp"
#include "tuner/report/summary.hpp"

namespace lwstune {
namespace {

constexpr size_t most_rows = 15;

}  // namespace

std::string totals_text(const PassTotals& totals) {
  const Phases& phases = totals.phases;
  std::string text = fmt::format("Swept {} and stored {} {}", counted(totals.swept, "launch"),
                                 totals.binaries, totals.binaries == 1 ? "binary" : "binaries");
  if (phases.total() + totals.binary_time > std::chrono::milliseconds(1)) {
    text += fmt::format(" in {}: builds {}, proofs {}, loading {}, search {}",
                        format_duration(totals.elapsed), format_duration(phases.build),
                        format_duration(phases.proof), format_duration(phases.load),
                        format_duration(phases.search));
    if (totals.binaries > 0) text += ", binaries " + format_duration(totals.binary_time);
  }
  if (totals.settled > 0)
    text += fmt::format(".\nThe store had settled {} already; --retune measures again",
                        counted(totals.settled, "launch"));
  if (totals.rechecked > 0)
    text +=
        fmt::format(".\nVerified {} of an earlier lwstune", counted(totals.rechecked, "result"));
  if (totals.unresolved > 0)
    text += fmt::format(".\nThere was no time to look at {}; raise --budget",
                        counted(totals.unresolved, "launch"));
  for (const std::string& why :
       std::set(totals.binary_failures.begin(), totals.binary_failures.end()))
    text += fmt::format(".\nA binary was not stored: {:.200}", printable(why));
  if (totals.binaries_left > 0) {
    text += fmt::format(".\nThere was no time to compile {}; tune again, or raise --budget",
                        counted(totals.binaries_left, "program"));
  }
  return text + ".\n";
}

// A fault that many launches share, such as a build log, is told once.
bool print_faults(const std::vector<Task>& tasks) {
  std::set<std::string> told;
  for (const Task& task : tasks) {
    if (!is_fault(task.result.reason) || !told.insert(task.result.detail).second) continue;
    say(fmt::format("{}: {}: {}", task.workloads.front().file, task.launch.kernel,
                    task.result.detail));
  }
  return !told.empty();
}

PassTotals tune_with_progress(std::vector<Task>& tasks, const Store& store,
                              const Settings& settings) {
  Progress progress(settings.budget);
  return run_pass(tasks, store, settings, [&](const PassProgress& now) { progress.show(now); });
}

std::vector<Result> results_of(const std::vector<Task>& tasks) {
  std::vector<Result> results;
  for (const Task& task : tasks) {
    if (!task.is_build()) results.push_back(task.result);
  }
  return results;
}

Json closing_json(const Store& store, std::vector<Result> results, const PassTotals& totals) {
  sort_heaviest_first(results);
  const Payoff payoff = Payoff::of(results);
  const std::optional<uint64_t> runs = payoff.runs_to_repay();
  return {{"results", results_json(results, store.devices())},
          {"gain", payoff.gain()},
          {"runs_to_repay", runs ? Json(*runs) : Json()},
          {"swept", totals.swept},
          {"binaries", totals.binaries},
          {"elapsed_ns", totals.elapsed.count()},
          {"build_ns", totals.phases.build.count()},
          {"proof_ns", totals.phases.proof.count()},
          {"load_ns", totals.phases.load.count()},
          {"search_ns", totals.phases.search.count()},
          {"binaries_ns", totals.binary_time.count()}};
}

std::string summary_text(const Invocation& call, const Store& store, std::vector<Result> results,
                         const PassTotals& totals, const std::optional<Trial>& trial) {
  if (call.has("json")) {
    Json json = closing_json(store, std::move(results), totals);
    if (trial) json["in_program"] = *trial;
    return dump(json) + '\n';
  }
  return (results.empty() ? "" : closing_table(std::move(results), store.devices(), most_rows)) +
         (trial ? printable(trial_text(*trial)) + '\n' : "") + totals_text(totals);
}

int status_after_stop() {
  if (stop_signal() == 0) return 0;
  say("stopped; what was finished is stored, and the same command goes on from there");
  return 128 + stop_signal();
}

}  // namespace lwstune
