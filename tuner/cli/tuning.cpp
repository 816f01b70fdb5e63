#include "tuner/cli/tuning.hpp"

#include <algorithm>
#include <set>

#include "common/result_text.hpp"
#include "store/database/layered_store.hpp"
#include "store/formats/json.hpp"
#include "tuner/cli/progress.hpp"
#include "tuner/jobs/result_io.hpp"
#include "tuner/report/candidates.hpp"
#include "tuner/report/listing.hpp"
#include "tuner/report/summary.hpp"

namespace lwstune {
namespace {

constexpr size_t most_rows = 15;

std::string copy_hint(const std::vector<Task>& tasks, Duration kernel_time) {
  Duration inviting{};
  for (const Task& task : tasks)
    inviting += task.invites_copy ? task.result.usage.time : Duration{};
  if (inviting == Duration{} || 4 * inviting < kernel_time) return {};
  return fmt::format(
      "Kernels with {:.0f}% of that time may gain more from lwstune tune --specialize.\n",
      100 * std::min(1.0, ratio(inviting, kernel_time)));
}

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
  if (totals.copies > 0)
    text += fmt::format(".\nStored {}; lwstune show KERNEL tells what was tried",
                        counted(totals.copies, "specialized copy"));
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
          {"copies", totals.copies},
          {"elapsed_ns", totals.elapsed.count()},
          {"build_ns", totals.phases.build.count()},
          {"proof_ns", totals.phases.proof.count()},
          {"load_ns", totals.phases.load.count()},
          {"search_ns", totals.phases.search.count()},
          {"binaries_ns", totals.binary_time.count()}};
}

std::string summary_text(const Invocation& call, const Store& store,
                         const std::vector<Result>& results, const std::vector<Task>& tasks,
                         const PassTotals& totals, const ProgramFindings& findings) {
  const LayeredStore stores = LayeredStore::over_shipped(store, call.settings);
  const std::vector<Result> shown = with_guarded(stores, results);
  const auto& [shares, trial] = findings;
  if (call.has("json")) {
    Json json = closing_json(store, shown, totals);
    if (shares) json["program"] = time_shares_json(*shares);
    if (trial) json["in_program"] = *trial;
    if (!totals.rankings.empty()) json["operations"] = totals.rankings;
    for (Json& row : json["results"]) {
      const auto own =
          std::ranges::find(shown, row["config_id"].get<ConfigId>(), &Result::config_id);
      if (own->candidate.variant) row["candidates"] = timings_json(*own, stores);
    }
    return dump(json) + '\n';
  }
  std::vector<Result> with_variants;
  std::ranges::copy_if(shown, std::back_inserter(with_variants),
                       [](const Result& result) { return result.candidate.variant != nullptr; });
  std::string choices;
  for (const Ranking& ranking : totals.rankings) choices += ranking_text(ranking) + ".\n";
  return (with_variants.empty() ? "" : candidates_text(with_variants, stores)) +
         (shown.empty() ? "" : closing_table(shown, store.devices(), most_rows)) + choices +
         copy_hint(tasks, Payoff::of(shown).before) +
         (shares && !shown.empty() ? time_shares_text(*shares) : "") +
         (trial ? printable(trial_text(*trial)) + '\n' : "") + totals_text(totals);
}

int status_after_stop() {
  if (stop_signal() == 0) return 0;
  say("stopped; what was finished is stored, and the same command goes on from there");
  return 128 + stop_signal();
}

}  // namespace lwstune
