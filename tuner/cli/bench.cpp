#include <algorithm>

#include "tuner/cli/tuning.hpp"

#include <set>

#include "common/text.hpp"
#include "store/database/records.hpp"
#include "store/formats/json.hpp"
#include "tuner/jobs/device_lock.hpp"
#include "tuner/jobs/result_io.hpp"
#include "tuner/jobs/task_files.hpp"
#include "tuner/report/throughput.hpp"
#include "tuner/worker/installation.hpp"
#include "tuner/worker/supervisor.hpp"

namespace lwstune {
namespace {

std::vector<Task> chosen_tasks(const Invocation& call) {
  std::vector<Task> tasks = tasks_of_files({Installation::own().corpus});
  const std::string wanted = call.text("kernel");
  std::erase_if(tasks, [&](const Task& task) {
    // Kernels with parameters take minutes to tune, so they need their full name or --tiled.
    const bool needs_name = task.launch.space && !call.has("tiled");
    return std::ranges::none_of(split(wanted, ','), [&](std::string_view part) {
      return needs_name ? task.launch.kernel == trimmed(part)
                        : contains(task.launch.kernel, trimmed(part));
    });
  });
  for (const std::string_view part : split(wanted, ',')) {
    if (std::ranges::none_of(
            tasks, [&](const Task& task) { return contains(task.launch.kernel, trimmed(part)); }))
      fail(
          "no kernel in {} has '{}' in its name; those with parameters need their whole name, or "
          "--tiled",
          Installation::own().corpus.string(), part);
  }
  return tasks;
}

// The stored peaks, or else new ones if a worker can measure them before the deadline.
std::optional<Peaks> peaks_of(const DeviceId& device, const Store& store, const Settings& settings,
                              Clock::time_point deadline) {
  const std::optional<Peaks> stored = find_peaks(store, device);
  const auto has_time = [&] { return stop_signal() == 0 && Clock::now() < deadline; };
  if ((stored && !settings.retune) || settings.level == Level::none || !has_time()) return stored;
  const auto turn = lock_device(settings.lock_folder, device, has_time);
  if (!turn) return stored;
  const auto answer =
      Supervisor(settings.candidate_timeout, {})
          .ask({{.device = settings.device}, MeasurePeaks{}}, std::nullopt, deadline);
  const auto* peaks = std::get_if<Peaks>(std::get_if<Reply>(&answer));
  if (peaks == nullptr || peaks->bytes == 0) return stored;
  put_peaks(store, device, *peaks);
  return *peaks;
}

int bench(const Invocation& call) {
  if (call.has("all") && call.flags.contains("LWSTUNE_DEVICE"))
    fail<UsageError>("give --all or --device, not both");
  const std::vector<Task> corpus = chosen_tasks(call);
  const std::vector<Device> present = present_devices();
  const std::vector<Device> devices =
      call.has("all") ? present : std::vector{choose_device(present, call.settings.device)};
  const Store store = Store::open(call.settings.store);
  catch_stop_signals();

  std::set<DeviceId> seen;
  std::vector<Task> done;
  PassTotals totals;
  Json peaks_by_device = Json::object();
  for (const Device& device : devices) {
    if (!seen.insert(device.facts.id).second || stop_signal() != 0) continue;
    Settings settings = call.settings;
    settings.device = std::to_string(std::ranges::find(present, device.handle, &Device::handle) -
                                     present.begin());
    settings.no_binaries = !settings.specialize;  // No host would ever use the corpus's binaries.
    std::vector<Task> tasks = corpus;
    const Clock::time_point deadline = Clock::now() + settings.budget;
    totals += tune_with_progress(tasks, store, settings);
    const std::optional<Peaks> peaks = peaks_of(device.facts.id, store, settings, deadline);
    if (peaks) peaks_by_device[device.facts.id.text] = *peaks;
    if (!call.has("json") && !tasks.empty())
      print(
          bench_text(device.facts, with_guarded(LayeredStore({store}), results_of(tasks)), peaks));
    done.insert(done.end(), tasks.begin(), tasks.end());
  }
  Json json = closing_json(store, with_guarded(LayeredStore({store}), results_of(done)), totals);
  json["peaks"] = peaks_by_device;
  print(call.has("json") ? dump(json) + '\n' : totals_text(totals));
  return print_faults(done) ? 1 : status_after_stop();
}

}  // namespace

Command bench_command() {
  return {"bench",
          "Tune the built-in corpus and report on the device",
          Operands::none,
          "store device level budget seed specialize retune candidate-timeout no-split lock-folder",
          {{"kernel", "TEXT,...", "Only kernels with one of these in their name"},
           {"all", "", "Each device in turn, each with the whole budget"},
           {"tiled", "", "Also the kernels with compile-time parameters, which take minutes"},
           json_option},
          bench};
}

}  // namespace lwstune
