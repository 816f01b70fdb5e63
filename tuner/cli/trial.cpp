#include "tuner/cli/trial.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <set>

#include <algorithm>

#include "common/result_text.hpp"
#include "common/statistics.hpp"
#include "common/text.hpp"
#include "store/database/records.hpp"
#include "tuner/cli/injection.hpp"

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

}  // namespace

std::optional<Trial> run_trial(const Invocation& call, const Store& store,
                               const std::string& command, uint64_t pairs, off_t input_start,
                               std::vector<Result>& results) {
  if (std::ranges::count(results, Outcome::tuned, &Result::outcome) == 0) {
    say("no launch is tuned, so there is nothing to confirm");
    return std::nullopt;
  }
  say(fmt::format("running the program {} more times, tuned and untuned in turn", 2 * pairs + 1));
  std::array<Runs, 2> runs;
  // One untimed run warms the caches. Pairs then alternate their order (AB, BA) to cancel drift.
  for (uint64_t turn = 0; turn <= 2 * pairs; ++turn) {
    const bool is_tuned = turn % 4 == 0 || turn % 4 == 1;
    const Observed run = observe_host(call, is_tuned ? Mode::profile : Mode::profile_untuned,
                                      [&] { silence(input_start); });
    if (stop_signal() != 0) return std::nullopt;
    if (run.status != 0)
      fail(
          "--confirm needs a program that can be run again, but it ended with: {}. The tuned sizes "
          "are stored",
          describe_ending(run.status));
    if (turn > 0) runs[is_tuned ? 1 : 0].add(run);
  }
  auto& [untuned, tuned] = runs;
  Trial trial{command, fs::path(call.program.front()).filename(),
              compare_pairs(untuned.device, tuned.device), compare_pairs(untuned.wall, tuned.wall)};

  Transaction transaction(store.database());
  std::set<DeviceId> devices;
  for (Result& result : results) {
    const std::pair key{result.device, result.config_id};
    const Comparison own = compare_pairs(untuned.launches[key], tuned.launches[key]);
    if (result.outcome != Outcome::tuned || own.pairs == 0) continue;
    result.in_program = own;
    result.command = command;
    if (own.gain() < 1) {
      result.keep_baseline(Reason::loses_in_program,
                           fmt::format("{:.2f}x with {}", own.gain(), winner_text(result)));
      ++trial.withdrawn;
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
