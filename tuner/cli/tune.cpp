#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>

#include "tuner/cli/injection.hpp"

#include "common/stopwatch.hpp"
#include "store/database/records.hpp"
#include "tuner/cli/trial.hpp"
#include "tuner/cli/tuning.hpp"
#include "tuner/jobs/capture_queue.hpp"
#include "tuner/jobs/capture_room.hpp"
#include "tuner/jobs/size_rules.hpp"
#include "tuner/report/command_text.hpp"

namespace lwstune {
namespace {

constexpr uint64_t usual_pairs = 5;

uint64_t parse_pairs(const std::string& text) {
  uint64_t pairs = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), pairs).ptr !=
          text.data() + text.size() ||
      pairs < 3 || pairs > 1000)
    fail("'{}' is not a number from 3 to 1000", text);
  return pairs;
}

std::string command_digest(const CommandLine& program) {
  Hasher hasher;
  for (const std::string& word : program) hasher.add(word);
  return hasher.finish();
}

// The host's configurations, each with its new result if this pass produced one.
std::vector<Result> updated(std::vector<Result> launches, const std::vector<Task>& tasks,
                            const Store& store) {
  std::map<std::string, const Result*> found;
  std::vector<Result> rules;
  for (const Task& task : tasks)
    task.is_rule() ? rules.push_back(task.result)
                   : void(found[task.capture.filename()] = &task.result);
  for (Result& launch : launches) {
    const auto newer = found.find(PassFolder::key(launch.device, launch.config_id.text));
    if (newer != found.end()) launch = *newer->second;
  }
  const std::vector<Result> covered = fold_into_rules(launches, rules);
  if (covered.empty()) return launches;
  Transaction transaction(store.database());
  for (const Result& launch : covered) store.remove(launch);
  transaction.commit();
  return launches;
}

void drop_unchosen(std::vector<Task>& tasks, const Settings& settings) {
  const size_t dropped = std::erase_if(tasks, [&](const Task& task) {
    return !task.is_build() &&
           !settings.chooses(task.launch.part_of ? task.launch.part_of->operation
                                                 : task.launch.kernel);
  });
  if (dropped > 0 && tasks.empty())
    say(fmt::format("no kernel has '{}' in its name", settings.kernel));
}

PassTotals tune_captures(std::vector<Task>& tasks, CaptureQueue& queue, const Store& store,
                         const Settings& settings) {
  drop_unchosen(tasks, settings);
  const PassTotals totals = tune_with_progress(tasks, store, settings);
  for (const Task& task : tasks) {
    if (!task.is_rule()) queue.finish(task);
  }
  if (!settings.keep.empty())
    say(fmt::format("kept {} in {}", counted(tasks.size(), "capture"), settings.keep));
  return totals;
}

struct FinishedRun {
  std::string command;
  int status = 0;
  uint64_t pairs = 0;
  off_t input_start = 0;
  Duration wall{};
};

// Returns whether a signal stopped the tuning.
bool tune_what_ran(const Invocation& call, const Store& store, CaptureQueue& queue,
                   const FinishedRun& run) {
  const bool was_deleted = !fs::exists(queue.folder().path / "lock");
  const Journal journal = queue.read_journals(store, run.command);
  if (was_deleted || !journal.saw_opencl) {
    say(was_deleted ? "the spool was deleted while the program ran; tune again" : saw_no_opencl);
    return false;
  }
  if (stop_signal() != 0) {
    say("stopped; lwstune tune --pending tunes what was captured");
    return false;
  }
  if (run.status != 0) say("the program ended with: " + describe_ending(run.status));
  for (const DeviceFacts& device : journal.devices)
    replace_record(store,
                   {device.id, RecordKind::command, run.command, command_text(call.program)});
  if (const uint64_t unlisted = journal.counts[Counter::unlisted]; unlisted > 0) {
    say(fmt::format("{} had configurations past the 16384 that one process lists",
                    counted(unlisted, "launch")));
  } else if (journal.launches.empty()) {
    say(no_launches_text(journal));
  }
  std::vector<Task> tasks = queue.take(store, SIZE_MAX, &journal.launches);
  if (!call.settings.no_predict)
    std::ranges::move(rule_tasks(tasks, journal.launches), std::back_inserter(tasks));
  const PassTotals totals = tune_captures(tasks, queue, store, call.settings);
  std::vector<Result> results = updated(journal.launches, tasks, store);
  ProgramFindings findings{TimeShares::of(journal, results, run.wall)};
  if (call.has("confirm") && run.status == 0 && stop_signal() == 0)
    findings.trial = run_trial(call, store, run.command, run.pairs, run.input_start, results);
  std::fputs(summary_text(call, store, results, tasks, totals, findings).c_str(), stderr);
  return stop_signal() != 0;
}

int tune_program(const Invocation& call) {
  const uint64_t pairs = call.has("pairs") ? call.parsed("pairs", parse_pairs) : usual_pairs;
  if (!call.settings.device.empty()) choose_device(present_devices(), call.settings.device);
  const off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
  const Store store = Store::open(call.settings.store);
  catch_stop_signals();
  int status = 0;
  {
    CaptureQueue queue(call.settings, store);
    const std::string command = command_digest(call.program);
    make_room_for(command, queue.folder(), store, call.settings);
    const Variables variables = host_variables(call, Mode::tune, queue.folder().path);
    Duration wall{};
    status = timed(wall, [&] { return run_host(call.program, variables); });
    bool was_stopped = false;
    status = after_host(status, [&] {
      was_stopped = tune_what_ran(call, store, queue, {command, status, pairs, input_start, wall});
    });
    if (was_stopped) return status_after_stop();
  }
  return exit_like(status);
}

int tune_pending(const Invocation& call) {
  require_store(call.settings);
  const Store store = Store::open(call.settings.store);
  catch_stop_signals();
  CaptureQueue queue(call.settings, store);
  std::vector<Task> tasks = queue.take(store);
  if (tasks.empty()) say("no captures are waiting");
  const PassTotals totals = tune_captures(tasks, queue, store, call.settings);
  print(summary_text(call, store, results_of(tasks), tasks, totals));
  return status_after_stop();
}

int tune_files(const Invocation& call) {
  std::vector<Task> tasks = tasks_of_files({call.operands.begin(), call.operands.end()}, say);
  drop_unchosen(tasks, call.settings);
  if (tasks.empty()) return 1;
  const Store store = Store::open(call.settings.store);
  catch_stop_signals();
  const PassTotals totals = tune_with_progress(tasks, store, call.settings);
  if (tasks.empty() && totals.unresolved == 0 && stop_signal() == 0)
    fail("every launch is only_for another kind of device");
  print(summary_text(call, store, results_of(tasks), tasks, totals));
  return print_faults(tasks) ? 1 : status_after_stop();
}

int tune(const Invocation& given) {
  Invocation call = given;
  call.settings.duty = duty_of(call, 1);
  if (call.settings.specialize && call.settings.no_binaries)
    fail<UsageError>(
        "a specialized copy is a binary, so --specialize does not go with --no-binaries");
  const std::array kinds{!call.program.empty(), !call.operands.empty(), call.has("pending")};
  if (std::ranges::count(kinds, true) != 1) {
    fail<UsageError>("tune takes one of: -- PROGRAM ARGS..., workload files, or --pending");
  }
  if (call.has("confirm") ? call.program.empty() : call.has("pairs"))
    fail<UsageError>("--pairs goes with --confirm, and --confirm with a program");
  if (call.has("pending")) return tune_pending(call);
  if (!call.program.empty()) return tune_program(call);
  const fs::path first = call.operands.front();
  if (fs::is_regular_file(first) && lowercase(first.extension().native()) != ".json" &&
      access(first.c_str(), X_OK) == 0) {
    fail<UsageError>("{0} is a program, which goes after --: lwstune tune -- {0}", first.string());
  }
  return tune_files(call);
}

}  // namespace

Command tune_command() {
  return {"tune",
          "Run a program once and tune what it launches; or tune workload files",
          Operands::files_or_program,
          "store shipped-store device level budget seed specialize kernel trust retune no-predict "
          "no-binaries keep capture-limit "
          "shape-limit scalar-sets candidate-timeout store-limit no-split door lock-folder",
          {{"confirm", "",
            "Then run the program tuned and untuned in turn, choose among the best few, and "
            "withdraw what loses"},
           {"pairs", "N", "How many such pairs of runs, at least 3 [5]"},
           {"duty", "PERCENT",
            "Rest between runs, so as to use the device for only this share of the time [100%]"},
           {"pending", "", "Tune the captures that earlier passes left"},
           json_option},
          tune};
}

}  // namespace lwstune
