#include "tuner/jobs/service.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>

#include "common/c_library.hpp"
#include "common/result_text.hpp"
#include "common/text.hpp"
#include "store/spool/service_status.hpp"
#include "tuner/jobs/capture_queue.hpp"
#include "tuner/jobs/pass.hpp"
#include "tuner/worker/process.hpp"

namespace lwstune {
namespace {

constexpr Duration look_interval = std::chrono::seconds(1);
constexpr Duration budget_period = std::chrono::hours(1);
constexpr Duration after_trouble = std::chrono::seconds(10);
constexpr size_t most_errors = 8;
constexpr size_t batch_size = 8;

void sleep_until(Clock::time_point end) {
  while (stop_signal() == 0 && Clock::now() < end) {
    poll(nullptr, 0,
         static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(
                              std::clamp<Duration>(end - Clock::now(), {}, look_interval))
                              .count()));
  }
}

class Service {
 public:
  Service(const Settings& settings, const ServiceOptions& options,
          const std::function<void(std::string_view)>& log)
      : settings_(settings),
        options_(options),
        log_(log),
        spool_(settings.store),
        queue_(settings, options.retry, [this](const std::string& line) { complain(line); }) {}

  void run_once() {
    queue_.hurry();
    const Store store = Store::open(settings_.store);
    queue_.read_journals(store, {}, [this](const Result& skipped) { note(skipped); });
    std::vector<Task> tasks = queue_.take(store);
    tune(tasks, store);
    for (const Task& task : tasks) settle(task);
    set_activity("stopped");
  }

  void run() {
    log_(fmt::format("serving {}", fs::absolute(settings_.store).string()));
    while (stop_signal() == 0) {
      try {
        if (!round()) {
          set_activity("idle");
          sleep_until(Clock::now() + look_interval);
        }
      } catch (const std::exception& error) {
        complain(error.what());
        sleep_until(Clock::now() + after_trouble);
      }
    }
    set_activity("stopped");
    log_("stopped");
  }

 private:
  // Tunes one batch of captures. Returns false if there was nothing to do.
  bool round() {
    // The spool may have been deleted.
    queue_.folder().make();
    if (!fs::exists(spool_.service_status())) publish();
    const bool wants_recheck = !settings_.keep.empty() && Clock::now() >= next_recheck_;
    if (!queue_.has_work_due() && !wants_recheck) return false;
    if (!await_budget()) return true;
    const Store store = Store::open(settings_.store);
    queue_.read_journals(store, {}, [this](const Result& skipped) { note(skipped); });
    std::vector<Task> batch = queue_.take(store, batch_size);
    const bool has_work = !batch.empty();
    if (has_work) {
      tune(batch, store);
      for (const Task& task : batch) settle(task);
    } else if (wants_recheck) {
      recheck_kept(store);
    }
    batch.clear();
    return_free_memory();
    return has_work;
  }

  // Sleeps if this hour's budget is spent, and then returns false so that the queue is read again.
  bool await_budget() {
    if (Clock::now() >= period_end_) {
      period_end_ = Clock::now() + budget_period;
      spent_ = {};
    }
    if (spent_ < settings_.budget) return true;
    log_(fmt::format("this hour's budget of {} is spent", format_duration(settings_.budget)));
    set_activity("waiting for the next hour's budget");
    sleep_until(period_end_);
    return false;
  }

  void tune(std::vector<Task>& tasks, const Store& store) {
    Settings settings = settings_;
    // The worker rests between its runs, so its work is this share of the pass.
    settings.budget =
        scaled(std::min<Duration>(settings.budget - spent_, budget_period), 1 / settings.duty);
    const PassTotals totals = run_pass(tasks, store, settings, [&](const PassProgress& progress) {
      if (progress.finished == nullptr)
        return set_activity(progress.current.empty() ? "starting a worker" : progress.current);
      note(*progress.finished);
    });
    if (totals.binaries > 0) log_("stored " + counted(totals.binaries, "binary"));
    status_.totals["binaries"] += totals.binaries;
    spent_ += scaled(totals.elapsed, settings.duty);
    status_.busy += scaled(totals.elapsed, settings.duty);
    publish();
  }

  void note(const Result& result) {
    if (result.outcome == Outcome::pending) return;
    ++status_.totals[std::string(name_of(result.outcome))];
    const std::string_view remedy = explain(result.reason).remedy;
    const std::string line =
        fmt::format("{}{}{}", decision_text(result), remedy.empty() ? "" : "; ", remedy);
    is_fault(result.reason) ? complain(line) : log_(line);
    publish();
  }

  // After a pass: sets the task's capture aside as damaged, postpones it, or finishes it.
  void settle(const Task& task) {
    if (task.pending_reason == Reason::bad_workload || task.result.reason == Reason::bad_workload)
      return queue_.set_aside(task.capture, task.result.detail);
    const bool was_cut_short = stop_signal() != 0 || spent_ >= settings_.budget;
    if (task.needs_capture() && (was_cut_short || !task.is_build())) {
      const Duration wait = queue_.postpone(task);
      if (!is_temporary(task.pending_reason)) return;
      ++status_.totals["retries"];
      return log_(printable(fmt::format("{} {}: {}; again in {}", task.launch.kernel,
                                        task.launch.global.text(), name_of(task.pending_reason),
                                        format_duration(wait))));
    }
    if (task.result.reason == Reason::no_device)
      complain(fmt::format("{}: {}", task.launch.kernel, task.result.detail));
    try {
      queue_.finish(task);
    } catch (const std::exception& error) {
      complain(error.what());
      queue_.postpone(task);
    }
  }

  // Runs a pass over the --keep folder. It skips workloads that have a result, and tunes them again
  // after a driver update, which changes the device id.
  void recheck_kept(const Store& store) {
    next_recheck_ = Clock::now() + options_.recheck;
    std::vector<Task> tasks;
    for (const fs::path& kept : list_folder(fs::weakly_canonical(settings_.keep))) {
      if (kept.filename().native().starts_with('.') || !is_complete(kept)) continue;
      try {
        for (Task& task : tasks_of_files({kept})) tasks.push_back(std::move(task));
      } catch (const Error& error) {
        complain(error.what());
      }
    }
    if (!tasks.empty()) tune(tasks, store);
    const auto is_left = [](const Task& task) { return task.needs_capture() && !task.is_build(); };
    if (std::ranges::any_of(tasks, is_left))
      next_recheck_ = std::min(next_recheck_, Clock::now() + 10 * options_.retry);
  }

  void complain(const std::string& line) {
    log_(printable(line));
    status_.errors.push_back(printable(line));
    if (status_.errors.size() > most_errors) status_.errors.pop_front();
    publish();
  }

  void set_activity(const std::string& activity) {
    if (std::exchange(status_.activity, activity) != activity) publish();
  }

  void publish() {
    status_.totals["damaged"] = queue_.damaged();
    try {
      status_.write(spool_);
    } catch (const Error& error) {
      log_(error.what());
    }
  }

  const Settings& settings_;
  const ServiceOptions& options_;
  const std::function<void(std::string_view)>& log_;
  Spool spool_;
  CaptureQueue queue_;
  ServiceStatus status_{getpid(), today(), "starting"};
  Clock::time_point period_end_ = Clock::now();
  Clock::time_point next_recheck_ = Clock::now();

  Duration spent_{};
};

}  // namespace

void serve(const Settings& settings, const ServiceOptions& options,
           const std::function<void(std::string_view)>& log) {
  Store::open(settings.store);
  const Spool spool(settings.store);
  std::optional<Descriptor> lock = lock_service(spool);
  // Whoever has the lock is at work on the same captures.
  for (const Clock::time_point end = Clock::now() + settings.budget; options.once && !lock;
       lock = lock_service(spool)) {
    if (stop_signal() != 0 || Clock::now() >= end ||
        std::ranges::none_of(list_folder(PassFolder{spool.inbox()}.captures()), is_complete))
      return;
  }
  if (!lock) fail("a service is running for {} already; see lwstune status", settings.store);
  Service service(settings, options, log);
  options.once ? service.run_once() : service.run();
}

}  // namespace lwstune
