#include "tuner/jobs/pass.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "common/result_text.hpp"
#include "store/database/layered_store.hpp"
#include "store/database/prune.hpp"
#include "store/database/records.hpp"
#include "store/database/supersede.hpp"
#include "tuner/jobs/device_lock.hpp"
#include "tuner/jobs/result_io.hpp"
#include "tuner/jobs/stored_binaries.hpp"
#include "tuner/transform/variants.hpp"
#include "tuner/worker/process.hpp"
#include "tuner/worker/supervisor.hpp"

namespace lwstune {
namespace {

// A worker is asked to end this long before the budget does, so that it can confirm what it has.
constexpr Duration longest_wind_down = std::chrono::seconds(2);
// Even to say what is pending takes a worker that has found the device, so that step gets this long
// whatever the budget. A driver that takes longer than the timeout for one launch is taken to hang.
constexpr Duration least_resolve_time = std::chrono::seconds(10);
constexpr Duration resolve_timeout = std::chrono::seconds(60);
constexpr size_t most_failures = 12;
// A configuration with less of the program's kernel time is not worth the compiles of its copies.
constexpr double least_copied_share = 0.005;

class Pass {
 public:
  Pass(const Store& store, const Settings& settings,
       const std::function<void(const PassProgress&)>& report)
      : store_(store),
        known_(LayeredStore::over_shipped(store, settings)),
        settings_(settings),
        report_(report),
        supervisor_(settings.candidate_timeout, [this] {
          save_last();
          binaries_.save_if_due();
          report_({progress_.done, progress_.total, progress_.current, nullptr,
                   supervisor_.variants_tried()});
        }) {}

  PassTotals run(std::vector<Task>& tasks) {
    std::ranges::stable_sort(tasks, std::greater(), &Task::weight);
    resolve_all(tasks);
    for (const Task& task : tasks) kernel_time_ += task.result.usage.time;
    progress_.total = to_tune_.size() + operations_.size();
    for (Task* task : to_tune_) tune(*task);
    save_last();
    for (const auto& [file, members] : operations_) choose(members);
    std::erase_if(tasks, [](const Task& task) {
      return task.launch.part_of && task.result.reason == Reason::not_chosen;
    });
    store_binaries(tasks);
    prune_to(store_, settings_.store_limit);
    totals_.elapsed = Clock::now() - start_;
    return totals_;
  }

 private:
  struct Unsaved {
    Task* task;
    Tuning tuning;
  };

  bool must_stop() const { return stop_signal() != 0 || Clock::now() >= deadline_; }

  Subject subject_of(const Task& task) const {
    return {task.workloads, settings_.device, !task.capture.empty()};
  }

  // Only the worker knows a task's device and program id, since they depend on its environment.
  // Returns false for a launch that is meant for another kind of device.
  bool resolve(Task& task) {
    const Clock::time_point deadline = std::max(deadline_, start_ + least_resolve_time);
    if (stop_signal() != 0 || Clock::now() >= deadline) {
      if (task.capture.empty()) ++totals_.unresolved;
      task.pending_reason = Reason::out_of_time;
      return !task.capture.empty();
    }
    auto answer = supervisor_.ask({subject_of(task), Resolve{}}, task.origin(),
                                  std::min(deadline, Clock::now() + resolve_timeout));
    if (stop_signal() != 0) return !task.capture.empty();
    const WorkerFailure* lost = std::get_if<WorkerFailure>(&answer);
    if (lost != nullptr && Clock::now() >= deadline) return resolve(task);
    const Reply reply = lost != nullptr
                            ? Failure{Reason::no_device, "the driver failed: " + lost->detail}
                            : std::get<Reply>(std::move(answer));
    if (const auto* failure = std::get_if<Failure>(&reply)) {
      const bool is_users_choice =
          failure->reason == Reason::no_device && !settings_.device.empty();
      if (task.capture.empty() || is_users_choice) fail("{}", failure->detail);
      task.result.keep_baseline(failure->reason, failure->detail);
      if (!task.is_build()) commit(store_, {task.result});
      return true;
    }
    const auto& [device, ids] = std::get<Resolved>(reply);
    const bool is_cpu = device.type == DeviceType::cpu;
    if (task.launch.only_for && (task.launch.only_for == DeviceType::cpu) != is_cpu) return false;
    if (devices_.insert(device.id).second) store_.put(device);
    if (task.is_rule()) return true;
    Result result = Result::pending(device.id, task.launch.config(ids));
    result.sweep_launches = task.result.sweep_launches;
    result.work = task.launch.work;
    result.usage = task.result.usage;
    result.capture_bytes = task.result.capture_bytes;
    result.command = task.result.command;
    result.arguments = task.result.arguments;
    task.result = std::move(result);
    return true;
  }

  bool is_settled(const Result& stored, const Task& task) const {
    const std::optional<Origin> origin = task.origin();
    const Bytes stack = origin && origin->stack.count != 0 ? origin->stack : thread_stack_size();
    return !settings_.retune && settings_.accepts(stored, stored.config.kernel) &&
           settings_.can_use(stored, stored.config.shape.global, stack);
  }

  void supersede_for_files(const std::vector<Task>& tasks) const {
    std::map<std::string, std::vector<Result>> files;
    for (const Task& task : tasks) {
      if (task.capture.empty() && !task.launch.captured)
        files[task.result.command].push_back(task.result);
    }
    if (files.empty()) return;
    Transaction transaction(store_.database());
    for (const auto& [command, launches] : files) supersede(store_, command, launches);
    transaction.commit();
  }

  // Merges workloads of the same configuration into one task, and lists the tasks to be tuned.
  void resolve_all(std::vector<Task>& tasks) {
    std::vector<Task> distinct;
    std::map<std::pair<DeviceId, ConfigId>, size_t> places;
    for (Task& task : tasks) {
      if (!resolve(task)) continue;
      const auto [place, is_new] =
          places.emplace(std::pair{task.result.device, task.result.config_id}, distinct.size());
      if (is_new || !task.capture.empty() || task.launch.part_of ||
          distinct[place->second].launch.part_of) {
        distinct.push_back(std::move(task));
      } else {
        Task& first = distinct[place->second];
        first.workloads.push_back(task.workloads.front());
        first.result.arguments = digest(first.result.arguments + task.result.arguments);
      }
    }
    tasks = std::move(distinct);
    supersede_for_files(tasks);
    for (Task& task : tasks) {
      if (task.is_build() || task.result.reason != Reason::not_tuned_yet ||
          task.pending_reason != Reason::none)
        continue;
      if (task.launch.part_of) {
        operations_[task.workloads.front().file].push_back(&task);
        continue;
      }
      std::optional<Result> stored = known_.result_for(task.result.device, task.result.config);
      // A workload file that failed is tried again: it may be fixed and keep its configuration id.
      const bool may_be_corrected = stored && task.capture.empty() && is_fault(stored->reason);
      // So is one whose arguments have changed.
      if (stored && !task.launch.captured && !stored->arguments.empty() &&
          stored->arguments != task.result.arguments)
        stored.reset();
      if (!stored || may_be_corrected || !is_settled(*stored, task)) {
        if (settings_.level != Level::none) to_tune_.push_back(&task);
        if (!stored || stored->outcome < Outcome::baseline_best) continue;
      } else {
        ++totals_.settled;
      }
      if (task.result.usage.launches != 0) stored->set_usage(task.result.usage);
      task.result = std::move(*stored);
    }
  }

  std::optional<Descriptor> await_turn(const DeviceId& device) {
    return lock_device(settings_.lock_folder, device, [&] {
      save_last();
      report_({progress_.done, progress_.total, "waiting for another lwstune to leave the device"});
      return !must_stop();
    });
  }

  Duration worker_time_left() const {
    const Duration left = deadline_ - Clock::now();
    return left - std::min(left / 4, longest_wind_down);
  }

  // Tunes one task in the worker. A candidate that crashes or hangs it is barred, and the search
  // starts again in a new worker.
  Tuning tune_in_worker(const Task& task) {
    Request request = request_for(task.result, known_, settings_);
    request.rule_divisor = task.rule_divisor;
    request.is_worth_copying =
        task.capture.empty() || task.result.usage.time >= scaled(kernel_time_, least_copied_share);

    Tuning given_up{task.result};
    given_up.result.keep_baseline(Reason::out_of_time);
    const auto turn = await_turn(task.result.device);
    for (size_t failures = 1; !must_stop(); ++failures) {
      request.time_left = worker_time_left();
      auto answer = supervisor_.ask({subject_of(task), request}, task.origin(), deadline_);
      if (auto* reply = std::get_if<Reply>(&answer)) {
        if (auto* tuning = std::get_if<Tuning>(reply)) return std::move(*tuning);
        given_up.result.keep_baseline(std::get<Failure>(*reply).reason,
                                      std::get<Failure>(*reply).detail);
        break;
      }
      const WorkerFailure& lost = std::get<WorkerFailure>(answer);
      if (lost.kind == WorkerFailure::Kind::stopped) break;
      // What cannot be pinned on one candidate may be a copy's fault, so the sizes get a try alone.
      const bool is_pinned = lost.candidate && (lost.varied ? !lost.candidate->specialization
                                                            : failures < most_failures / 2);
      if (request.specialize && !is_pinned && lost.kind != WorkerFailure::Kind::killed &&
          std::exchange(request.is_worth_copying, false))
        continue;
      if (lost.kind == WorkerFailure::Kind::killed ||
          (lost.varied && lost.varied->variation == Variation::permuted)) {
        given_up.result.keep_baseline(
            lost.kind == WorkerFailure::Kind::killed ? Reason::worker_killed : Reason::cannot_vary,
            lost.detail);
        break;
      }
      if (lost.varied) {
        request.variation = lost.varied->variation == Variation::everything ? Variation::floats
                                                                            : Variation::permuted;
        continue;
      }
      if (!lost.candidate || *lost.candidate == baseline_of(task.launch) ||
          failures >= most_failures) {
        given_up.result.keep_baseline(
            lost.step == Step::building ? Reason::build_failed : Reason::baseline_failed,
            "the worker was lost: " + lost.detail);
        break;
      }
      request.barred.push_back({*lost.candidate, lost.kind == WorkerFailure::Kind::hung
                                                     ? Status::hung
                                                     : Status::crashed});
      store_.put(task.result.device, task.result.config_id, Landscape{.timings = request.barred});
    }
    return given_up;
  }

  void tune(Task& task) {
    // A winner is a hint for its kernel's other launches, which are given it from the store.
    if (last_ && last_->tuning.result.outcome == Outcome::tuned &&
        last_->task->launch.kernel == task.launch.kernel)
      save_last();
    progress_.current = title_of(task);
    Tuning tuning = tune_in_worker(task);
    save_last();
    last_ = {&task, std::move(tuning)};
  }

  static std::string title_of(const Task& task) {
    return fmt::format("{} {}", task.launch.kernel, global_text(task.result.config));
  }

  // A commit waits for the disk, so it is made once the worker is busy with the next task.
  void save_last() {
    if (!last_) return;
    auto [task, tuning] = *std::exchange(last_, std::nullopt);
    PassProgress finished{++progress_.done, progress_.total, title_of(*task)};
    totals_.phases += tuning.phases;
    keep(*task, tuning);
    if (tuning.result.reason != Reason::out_of_time)
      finished.finished = tuning.guarded.empty() ? &tuning.result : &tuning.guarded.front().result;
    report_(finished);
  }

  // Like `tune_in_worker`, for all of an operation's launches.
  std::variant<Chosen, Failure> choose_in_worker(const std::vector<Task*>& members) {
    Subject subject{.device = settings_.device};
    Choose order;
    for (const Task* task : members) {
      subject.workloads.push_back(task->workloads.front());
      order.requests.push_back(request_for(task->result, known_, settings_));
    }
    const auto turn = await_turn(members.front()->result.device);
    for (size_t failures = 1; !must_stop(); ++failures) {
      for (Request& request : order.requests) request.time_left = worker_time_left();
      auto answer = supervisor_.ask({subject, order}, std::nullopt, deadline_);
      if (auto* chosen = std::get_if<Chosen>(std::get_if<Reply>(&answer)))
        return std::move(*chosen);
      if (const auto* reply = std::get_if<Reply>(&answer)) return std::get<Failure>(*reply);
      const WorkerFailure& lost = std::get<WorkerFailure>(answer);
      if (lost.kind == WorkerFailure::Kind::stopped) break;
      if (!lost.candidate || failures >= most_failures / 2)
        return Failure{Reason::baseline_failed, "the worker was lost: " + lost.detail};
      for (Request& request : order.requests)
        lost.varied ? void(request.variation = Variation::permuted)
                    : request.barred.push_back({*lost.candidate, Status::crashed});
    }
    return Failure{Reason::out_of_time};
  }

  // The launches of alternatives that are dropped end as `not_chosen`.
  void choose(const std::vector<Task*>& members) {
    const DeviceId device = members.front()->result.device;
    progress_.current = members.front()->launch.part_of->operation;
    std::vector<std::pair<std::string, ConfigId>> launches;
    std::map<Task*, Result> stored;
    for (Task* task : members) {
      launches.emplace_back(task->launch.part_of->alternative, task->result.config_id);
      if (const auto result = known_.result_for(device, task->result.config))
        stored.emplace(task, *result);
      task->result.keep_baseline(Reason::not_chosen);
    }
    const std::string key = ranking_key(progress_.current, launches);
    const auto ranking =
        known_.first([&](const Store& store) { return find_ranking(store, device, key); });
    const auto is_changed = [](const auto& entry) {
      return !entry.second.arguments.empty() &&
             entry.second.arguments != entry.first->result.arguments;
    };
    if (ranking && !settings_.retune && settings_.accepts(*ranking) && !stored.empty() &&
        std::ranges::none_of(stored, is_changed)) {
      for (const auto& [task, result] : stored) task->result = result;
      totals_.rankings.push_back(*ranking);
      totals_.settled += stored.size();
    } else if (settings_.level != Level::none) {
      auto answer = choose_in_worker(members);
      if (const auto* failure = std::get_if<Failure>(&answer))
        return members.front()->result.keep_baseline(failure->reason, failure->detail);
      auto& chosen = std::get<Chosen>(answer);
      for (Tuning& tuning : chosen.tunings)
        keep(**std::ranges::find(members, tuning.result.config_id,
                                 [](const Task* task) { return task->result.config_id; }),
             tuning);
      put_ranking(store_, device, key, totals_.rankings.emplace_back(chosen.ranking));
      totals_.phases += chosen.phases;
    }
    ++progress_.done;
  }

  void keep(Task& task, Tuning& tuning) {
    Result& result = tuning.result;
    result.date = today();
    for (const Tuning& guarded : tuning.guarded) {
      if (result.comparison.baseline == Duration{})
        result.comparison = {guarded.result.comparison.baseline,
                             guarded.result.comparison.baseline};
    }
    result.set_usage(result.usage.launches != 0 ? result.usage
                                                : Usage{1, result.comparison.baseline});
    task.invites_copy = tuning.invites_copy;
    totals_.copies += static_cast<size_t>(std::ranges::count_if(
        tuning.guarded, [](const Tuning& guarded) { return guarded.binary.has_value(); }));
    if (settings_.no_binaries) tuning.binary.reset();
    if (tuning.binary) ++totals_.binaries;
    if (tuning.landscape.launches() > 0 || !tuning.guarded.empty()) ++totals_.swept;
    if (tuning.is_recheck) ++totals_.rechecked;
    if (result.outcome == Outcome::pending) task.pending_reason = result.reason;
    // An unfinished search does not displace what an earlier one found.
    if (!result.is_unfinished() || task.result.outcome < Outcome::baseline_best) {
      // A workload file's fault is reported but not stored, where it would outlast the user's fix.
      if (!task.capture.empty() || !is_fault(result.reason)) commit(store_, tuning);
      task.result = result;
      if (task.result.outcome == Outcome::tuned) has_new_winner_.insert(build_key(task));
    }
  }

  void store_binaries(std::vector<Task>& tasks) {
    const auto wanted = programs_to_store(tasks, known_, settings_, has_new_winner_);
    progress_.total += wanted.size();
    const Clock::time_point start = Clock::now();
    for (const auto& members : wanted) store_binary(members);
    binaries_.save();
    totals_.binary_time = Clock::now() - start;
  }

  void store_binary(const std::vector<Task*>& members) {
    const Task& first = *members.front();
    Subject subject = subject_of(first);
    subject.workloads.resize(1);
    TakeBinary order{first.result.config.program};
    for (const Task* task : members) {
      if (task->result.outcome < Outcome::baseline_best) continue;
      subject.workloads.push_back(task->workloads.front());
      order.winners.push_back(task->result.candidate);
    }
    progress_.current = "compiling for the store";
    std::variant<Reply, WorkerFailure> answer = WorkerFailure{WorkerFailure::Kind::stopped};
    if (!must_stop()) answer = supervisor_.ask({subject, order}, first.origin(), deadline_);
    ++progress_.done;
    const WorkerFailure* lost = std::get_if<WorkerFailure>(&answer);
    if (lost != nullptr && lost->kind == WorkerFailure::Kind::stopped) {
      ++totals_.binaries_left;
      return;
    }
    if (auto* binary = std::get_if<Binary>(std::get_if<Reply>(&answer))) {
      if (const auto& from = members.back()->launch.captured)
        binary->build_time = std::max(binary->build_time, from->build_time);
      binaries_.add(build_key(first), std::move(*binary));
      ++totals_.binaries;
    } else {
      totals_.binary_failures.push_back(lost != nullptr
                                            ? "the worker was lost: " + lost->detail
                                            : std::get<Failure>(std::get<Reply>(answer)).detail);
    }
    if (members.back()->is_build()) members.back()->result.reason = Reason::none;
  }

  const Store& store_;
  LayeredStore known_;
  const Settings& settings_;
  const std::function<void(const PassProgress&)>& report_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point deadline_ = start_ + settings_.budget;
  Supervisor supervisor_;
  std::set<DeviceId> devices_;
  std::vector<Task*> to_tune_;
  std::map<std::string, std::vector<Task*>> operations_;  // By workload file.
  Duration kernel_time_{};
  std::set<BuildKey> has_new_winner_;
  std::optional<Unsaved> last_;
  BinaryWriter binaries_{store_};
  PassProgress progress_;
  PassTotals totals_;
};

}  // namespace

PassTotals run_pass(std::vector<Task>& tasks, const Store& store, const Settings& settings,
                    const std::function<void(const PassProgress&)>& report) {
  return Pass(store, settings, report).run(tasks);
}

}  // namespace lwstune
