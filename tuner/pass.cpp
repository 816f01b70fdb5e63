#include "tuner/pass.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "store/prune.hpp"
#include "store/store_stack.hpp"
#include "tuner/device_turn.hpp"
#include "tuner/ledger.hpp"
#include "tuner/process.hpp"
#include "tuner/worker/supervisor.hpp"

namespace lwstune {
namespace {

// A worker is asked to end this long before the budget does, so that it can confirm what it has.
constexpr Duration longest_wind_down = std::chrono::seconds(2);
// Finding the device is needed even to say what is pending, so it is not held to the budget.
constexpr Duration resolve_timeout = std::chrono::seconds(60);
constexpr size_t most_losses = 12;

class Pass {
 public:
  Pass(const Store& store, const Settings& settings,
       const std::function<void(const PassProgress&)>& report)
      : store_(store),
        known_({store, Store::read(settings.shipped_store)}),
        settings_(settings),
        report_(report),
        supervisor_(settings.candidate_timeout, [this] { report_(progress_); }) {}

  PassTotals run(std::vector<Task>& tasks) {
    std::ranges::stable_sort(tasks, std::greater(), &Task::weight);
    resolve_all(tasks);
    progress_.total = to_tune_.size();
    for (Task* task : to_tune_) tune(*task);
    store_binaries(tasks);
    hold_to(store_, settings_.store_limit);
    totals_.elapsed = Clock::now() - start_;
    return totals_;
  }

 private:
  bool must_stop() const { return stop_signal() != 0 || Clock::now() >= deadline_; }

  Subject subject_of(const Task& task) const {
    return {task.workloads, settings_.device, !task.capture.empty()};
  }

  // Only the worker knows a task's device and program id, since they depend on its environment.
  // Returns false for a launch that is meant for another kind of device.
  bool resolve(Task& task) {
    if (stop_signal() != 0) return !task.capture.empty();
    auto answer = supervisor_.ask({subject_of(task), Resolve{}}, task.origin(),
                                  Clock::now() + resolve_timeout);
    if (stop_signal() != 0) return !task.capture.empty();
    const Loss* loss = std::get_if<Loss>(&answer);
    const Reply reply = loss != nullptr
                            ? Failure{Reason::no_device, "the driver failed: " + loss->detail}
                            : std::get<Reply>(std::move(answer));
    if (const auto* failure = std::get_if<Failure>(&reply)) {
      const bool is_users_choice =
          failure->reason == Reason::no_device && !settings_.device.empty();
      if (task.capture.empty() || is_users_choice) fail("{}", failure->detail);
      task.result.leave_alone(failure->reason, failure->detail);
      if (!task.is_build()) commit(store_, {task.result});
      return true;
    }
    const auto& [device, program] = std::get<Resolved>(reply);
    const bool is_cpu = device.type == DeviceType::cpu;
    if (task.launch.only_for && (task.launch.only_for == DeviceType::cpu) != is_cpu) return false;
    if (devices_.insert(device.id).second) store_.put(device);
    Result result = Result::pending(device.id, task.launch.config(program));
    result.work = task.launch.work;
    result.usage = task.result.usage;
    result.capture_bytes = task.result.capture_bytes;
    result.command = task.result.command;
    task.result = std::move(result);
    return true;
  }

  void resolve_all(std::vector<Task>& tasks) {
    std::vector<Task> distinct;
    std::map<std::pair<DeviceId, ConfigId>, size_t> places;
    for (Task& task : tasks) {
      if (!resolve(task)) continue;
      const auto [place, is_new] =
          places.emplace(std::pair{task.result.device, task.result.config_id}, distinct.size());
      if (is_new || !task.capture.empty()) {
        distinct.push_back(std::move(task));
      } else {
        distinct[place->second].workloads.push_back(task.workloads.front());
      }
    }
    tasks = std::move(distinct);
    for (Task& task : tasks) {
      if (task.is_build() || task.result.reason != Reason::not_tuned_yet) continue;
      std::optional<Result> stored = known_.result(task.result.device, task.result.config_id);
      // A file may have been corrected in ways that its config id does not show.
      const bool may_be_mended = stored && task.capture.empty() && is_fault(stored->reason);
      if (!stored || may_be_mended || settings_.retune || !settings_.accepts(*stored)) {
        if (settings_.level != Level::none) to_tune_.push_back(&task);
        if (!stored || stored->outcome < Outcome::baseline_best) continue;
      } else {
        ++totals_.settled;
      }
      if (task.result.usage.launches != 0) stored->usage = task.result.usage;
      task.result = std::move(*stored);
    }
  }

  // Asks again after each candidate that the worker does not survive.
  Tuning sweep(const Task& task) {
    Request request = request_for(task.result, store_, settings_);

    Tuning given_up{task.result};
    given_up.result.leave_alone(Reason::out_of_time);
    const auto turn = take_turn(settings_.lock_folder, task.result.device, [&] {
      report_({progress_.done, progress_.total, "waiting for another lwstune to leave the device"});
      return !must_stop();
    });
    for (size_t losses = 1; !must_stop(); ++losses) {
      const Duration left = deadline_ - Clock::now();
      request.time_left = left - std::min(left / 4, longest_wind_down);
      auto answer = supervisor_.ask({subject_of(task), request}, task.origin(), deadline_);
      if (auto* reply = std::get_if<Reply>(&answer)) {
        if (auto* tuning = std::get_if<Tuning>(reply)) return std::move(*tuning);
        given_up.result.leave_alone(std::get<Failure>(*reply).reason,
                                    std::get<Failure>(*reply).detail);
        break;
      }
      const Loss& loss = std::get<Loss>(answer);
      if (loss.kind == Loss::Kind::stopped) break;
      if (!loss.local || *loss.local == task.launch.baseline || losses == most_losses) {
        given_up.result.leave_alone(loss.local ? Reason::baseline_failed : Reason::build_failed,
                                    "the worker was lost: " + loss.detail);
        break;
      }
      request.barred.push_back(
          {*loss.local, loss.kind == Loss::Kind::hung ? Status::hung : Status::crashed});
      store_.put(task.result.device, task.result.config_id, Landscape{.timings = request.barred});
    }
    return given_up;
  }

  void tune(Task& task) {
    progress_.current = fmt::format("{} {}", task.launch.kernel, task.launch.global.text());
    Tuning tuning = sweep(task);
    Result& result = tuning.result;
    result.date = today();
    if (result.usage.launches == 0) result.usage = {1, result.comparison.baseline};
    totals_.phases += tuning.phases;
    if (settings_.no_binaries) tuning.binary.reset();
    if (tuning.binary) ++totals_.binaries;
    if (tuning.landscape.launches() > 0) ++totals_.swept;
    if (result.outcome == Outcome::pending) task.setback = result.reason;
    // An unfinished search does not displace what an earlier one found.
    if (!result.is_unfinished() || task.result.outcome < Outcome::baseline_best) {
      // A file's fault is reported and mended, and would only linger in the store.
      if (!task.capture.empty() || !is_fault(result.reason)) commit(store_, tuning);
      task.result = result;
      if (task.result.outcome == Outcome::tuned) has_new_winner_.insert(build_key(task));
    }
    ++progress_.done;
    PassProgress finished = progress_;
    if (result.reason != Reason::out_of_time) finished.finished = &result;
    // A service rests here, which is not the budget's affair.
    const Clock::time_point before = Clock::now();
    report_(finished);
    deadline_ += Clock::now() - before;
  }

  using BuildKey = std::pair<DeviceId, ProgramId>;
  static BuildKey build_key(const Task& task) {
    return {task.result.device, task.result.config.program};
  }

  void store_binaries(std::vector<Task>& tasks) {
    std::set<BuildKey> stored;
    for (const BinaryEntry& entry : known_.binaries()) stored.emplace(entry.device, entry.program);
    std::map<BuildKey, std::vector<Task*>> programs;
    for (Task& task : tasks) {
      if (!task.launch.space) programs[build_key(task)].push_back(&task);
    }
    std::vector<const std::vector<Task*>*> wanted;
    for (const auto& [key, members] : programs) {
      const Task& first = *members.front();
      // A host asks for a build when it found no binary that it could use.
      const bool is_asked = members.back()->is_build() && !first.capture.empty();
      const bool is_due = is_asked || has_new_winner_.contains(key) ||
                          (first.capture.empty() && !stored.contains(key));
      if (is_due && !settings_.no_binaries && first.launch.program->kind == CodeKind::source &&
          !is_fault(first.result.reason) && first.result.reason != Reason::no_device) {
        wanted.push_back(&members);
      }
    }
    progress_.total += wanted.size();
    const Clock::time_point start = Clock::now();
    for (const auto* members : wanted) store_binary(*members);
    totals_.binary_time = Clock::now() - start;
  }

  void store_binary(const std::vector<Task*>& members) {
    const Task& first = *members.front();
    Subject subject = subject_of(first);
    subject.workloads.resize(1);
    TakeBinary order;
    for (const Task* task : members) {
      if (task->result.outcome < Outcome::baseline_best) continue;
      subject.workloads.push_back(task->workloads.front());
      order.winners.push_back(task->result.local);
    }
    progress_.current = "compiling for the store";
    std::variant<Reply, Loss> answer = Loss{Loss::Kind::stopped};
    if (!must_stop()) answer = supervisor_.ask({subject, order}, first.origin(), deadline_);
    ++progress_.done;
    const Loss* loss = std::get_if<Loss>(&answer);
    if (loss != nullptr && loss->kind == Loss::Kind::stopped) {
      ++totals_.binaries_left;
      return;
    }
    if (const auto* binary = std::get_if<Binary>(std::get_if<Reply>(&answer))) {
      store_.put(first.result.device, first.result.config.program, *binary);
      ++totals_.binaries;
    }
    if (members.back()->is_build()) members.back()->result.reason = Reason::none;
  }

  const Store& store_;
  StoreStack known_;
  const Settings& settings_;
  const std::function<void(const PassProgress&)>& report_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point deadline_ = start_ + settings_.budget;
  Supervisor supervisor_;
  std::set<DeviceId> devices_;
  std::vector<Task*> to_tune_;
  std::set<BuildKey> has_new_winner_;
  PassProgress progress_;
  PassTotals totals_;
};

}  // namespace

PassTotals run_pass(std::vector<Task>& tasks, const Store& store, const Settings& settings,
                    const std::function<void(const PassProgress&)>& report) {
  return Pass(store, settings, report).run(tasks);
}

}  // namespace lwstune
