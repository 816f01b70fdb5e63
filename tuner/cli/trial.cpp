#include "tuner/cli/trial.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "common/result_text.hpp"
#include "common/statistics.hpp"
#include "common/text.hpp"
#include "store/database/layered_store.hpp"
#include "store/database/records.hpp"
#include "tuner/cli/injection.hpp"
#include "tuner/search/paired_test.hpp"

namespace lwstune {
namespace {

// The times of the tuned runs, or of the untuned ones, with one entry for each run.
struct Runs {
  std::vector<Duration> wall;
  std::vector<Duration> device;
  std::map<std::pair<DeviceId, ConfigId>, std::vector<Duration>> launches;

  void add(const Observed& run) {
    wall.push_back(run.wall);
    device.emplace_back();
    for (const Result& launch : run.journal.launches) {
      device.back() += launch.usage.time;
      std::vector<Duration>& own = launches[{launch.device, launch.config_id}];
      own.resize(wall.size());
      // The mean time of a launch, since the number of launches may differ between runs.
      own.back() = launch.usage.time / static_cast<int64_t>(launch.usage.launches);
    }
  }
};

// Runs in the child: discards its output, and rewinds stdin or else reads it from /dev/null.
void silence(off_t input_start) {
  const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
  if (input_start < 0 || isatty(STDIN_FILENO) != 0 ||
      lseek(STDIN_FILENO, input_start, SEEK_SET) < 0)
    dup2(nowhere, STDIN_FILENO);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
}

// Adds one more run of the program. False if a signal asked to stop.
bool run_again(const Invocation& call, Mode mode, off_t input_start, Runs& runs) {
  const Observed run = observe_host(call, mode, [&] { silence(input_start); });
  if (stop_signal() != 0) return false;
  if (run.status != 0)
    fail(
        "--confirm needs a program that can be run again, but it ended with: {}. The tuned sizes "
        "are stored",
        describe_ending(run.status));
  runs.add(run);
  return true;
}

// What a configuration could have in place of what is stored: its result without any that have
// guards, and its runners-up.
std::vector<Result> alternatives_to(const Result& result, const Store& store) {
  std::vector<Result> others;
  if (!store.guarded_results(result.device, result.config_id).empty()) others.push_back(result);
  const std::optional<Landscape> landscape = store.landscape(result.device, result.config_id);
  for (const Candidate& candidate : result.runners_up) {
    Result& other = others.emplace_back(result);
    std::ranges::replace(other.runners_up, candidate, std::exchange(other.candidate, candidate));
    const Timing* timing = landscape ? landscape->find(candidate) : nullptr;
    if (timing == nullptr) continue;
    const double change =
        ratio(result.comparison.tuned, other.comparison.tuned = median(timing->samples));
    other.comparison.gain_low *= change;
    other.comparison.gain_high *= change;
  }
  return others;
}

// Runs the program with each configuration's next best choices, and stores those that are faster
// there.
bool choose_in_program(const Invocation& call, const Store& store, uint64_t rounds,
                       off_t input_start, std::vector<Result>& results) {
  std::vector<std::vector<Result>> alternatives;
  size_t choices = 1;
  for (const Result& result : results)
    choices =
        std::max(choices, 1 + alternatives.emplace_back(alternatives_to(result, store)).size());
  if (choices == 1) return true;
  say(fmt::format("running the program {} more times, to choose among the best few",
                  choices * rounds));

  // Each choice is a small store on top of the real one.
  const ScratchFolder scratch;
  std::vector<Invocation> calls(choices, call);
  for (size_t choice = 0; choice < choices; ++choice) {
    calls[choice].settings.shipped_store = call.settings.store;
    const Store top =
        Store::open(calls[choice].settings.store = scratch.path() / fmt::format("{}.db", choice));
    for (const std::vector<Result>& others : alternatives) {
      if (choice > 0 && choice <= others.size()) top.put(others[choice - 1]);
    }
  }
  std::vector<Runs> runs(choices);
  for (size_t turn = 0; turn < choices * rounds; ++turn) {
    if (!run_again(calls[turn % choices], Mode::profile, input_start, runs[turn % choices]))
      return false;
  }

  Transaction transaction(store.database());
  for (size_t at = 0; at < results.size(); ++at) {
    const std::pair key{results[at].device, results[at].config_id};
    size_t best = 0;
    for (size_t choice = 1; choice <= alternatives[at].size(); ++choice) {
      const std::vector<Duration>& own = runs[choice].launches[key];
      const std::vector<Duration>& leader = runs[best].launches[key];
      // With so few runs, only if every one of its own beats every one of the leader's.
      if (!own.empty() && !leader.empty() && std::ranges::min(own) > Duration{} &&
          scaled(std::ranges::max(own), least_gain) < std::ranges::min(leader))
        best = choice;
    }
    if (best == 0) continue;
    store.remove_guarded(key.first, key.second);
    store.put(results[at] = alternatives[at][best - 1]);
  }
  transaction.commit();
  return true;
}

}  // namespace

std::optional<Trial> run_trial(const Invocation& call, const Store& store,
                               const std::string& command, uint64_t pairs, off_t input_start,
                               std::vector<Result>& results) {
  const auto is_changed = [&](const Result& result) {
    return result.outcome == Outcome::tuned ||
           !store.guarded_results(result.device, result.config_id).empty();
  };
  if (std::ranges::none_of(results, is_changed)) {
    say("no launch is tuned, so there is nothing to confirm");
    return std::nullopt;
  }
  if (!choose_in_program(call, store, std::max<uint64_t>(3, pairs / 2), input_start, results))
    return std::nullopt;
  say(fmt::format("running the program {} more times, tuned and untuned in turn", 2 * pairs + 1));
  std::array<Runs, 2> runs;
  // One untimed run warms the caches. Pairs then alternate their order (AB, BA) to cancel drift.
  for (uint64_t turn = 0; turn <= 2 * pairs; ++turn) {
    const bool is_tuned = turn % 4 == 0 || turn % 4 == 1;
    Runs warm_up;
    if (!run_again(call, is_tuned ? Mode::profile : Mode::profile_untuned, input_start,
                   turn == 0 ? warm_up : runs[is_tuned ? 1 : 0]))
      return std::nullopt;
  }
  auto& [untuned, tuned] = runs;
  Trial trial{command, fs::path(call.program.front()).filename(),
              compare_pairs(untuned.device, tuned.device), compare_pairs(untuned.wall, tuned.wall)};

  Transaction transaction(store.database());
  std::set<DeviceId> devices;
  for (Result& result : results) {
    const std::pair key{result.device, result.config_id};
    const Comparison own = compare_pairs(untuned.launches[key], tuned.launches[key]);
    if (!is_changed(result) || own.pairs == 0) continue;
    result.in_program = own;
    result.command = command;
    if (own.gain() < 1) {
      if (result.outcome == Outcome::tuned)
        result.keep_baseline(Reason::loses_in_program,
                             fmt::format("{:.2f}x with {}", own.gain(), winner_text(result)));
      store.remove_guarded(result.device, result.config_id);
      ++trial.withdrawn;
    }
    for (Result& guarded : store.guarded_results(result.device, result.config_id)) {
      guarded.in_program = own;
      store.put(guarded);
    }
    store.put(result);
    devices.insert(result.device);
  }
  for (const DeviceFacts& device : Store::read(call.settings.shipped_store).devices()) {
    if (devices.contains(device.id)) store.put(device);
  }
  for (const DeviceId& device : devices) put_trial(store, device, trial);
  transaction.commit();
  return trial;
}

}  // namespace lwstune
