#include "tuner/measure/replay.hpp"

#include <cmath>

#include "common/opencl/events.hpp"
#include "common/opencl/launch_call.hpp"
#include "common/result_text.hpp"
#include "common/skip_launch.hpp"
#include "tuner/search/split_search.hpp"

namespace lwstune {

namespace {

// What a launch takes longer on a GPU that has been idle, at most. An H100 takes 4 us.
constexpr Duration longest_wake_up = std::chrono::microseconds(5);

// A launch that is enqueued and has not been waited for.
struct Enqueued {
  Handle<cl_event> event;
  Sent sent;

  bool was_refused() const { return sent.error != CL_SUCCESS || sent.was_refused; }
};

Enqueued enqueue(const MeasurementContext& measurement, const PreparedLaunch& prepared,
                 const Candidate& candidate) {
  const NDRange& range = prepared.range;
  Enqueued launch;
  launch.sent = LaunchCall{measurement.queue(),
                           prepared.kernel.get(),
                           range.global.dims(),
                           range.offset.data(),
                           range.global.data(),
                           nullptr,
                           0,
                           nullptr,
                           launch.event.out(),
                           prepared.own_batch}
                    .send(candidate);
  return launch;
}

Sample await(const Enqueued& launch, const PreparedLaunch& prepared, const Candidate& candidate) {
  if (launch.was_refused()) return {Status::refused};
  cl_event event = launch.event.get();
  if (const cl_int error = api.clWaitForEvents(1, &event); error != CL_SUCCESS)
    fail<DeviceLost>("the launch failed with {}", error_name(error));
  const Duration time = stamps_of(event, launch.sent.first.get()).run();
  if (time == Duration{}) return {Status::untimed};
  return {Status::ok,
          time + (lower(prepared.range, candidate).range_count() - 1) * extra_piece_cost};
}

Sample median_of(const std::vector<Sample>& samples) {
  std::vector<Duration> times;
  for (const Sample& sample : samples) {
    if (sample.status != Status::ok) return sample;
    times.push_back(sample.time);
  }
  return {Status::ok, median(times)};
}

}  // namespace

Sample time_launch(const MeasurementContext& measurement, const PreparedLaunch& prepared,
                   const Candidate& candidate) {
  const Sample sample = measurement.during(Step::launching, &candidate, [&] {
    return await(enqueue(measurement, prepared, candidate), prepared, candidate);
  });
  measurement.rest();
  return sample;
}

Problem problem_of(const Device& device, cl_kernel kernel, const Shape& shape) {
  const auto ask = [&](cl_kernel_work_group_info name) {
    return info<size_t>(api.clGetKernelWorkGroupInfo, kernel, device.handle, name);
  };
  return make_problem(device.facts, shape, ask(CL_KERNEL_WORK_GROUP_SIZE),
                      ask(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE));
}

Problem problem_of(const MeasurementContext& measurement, const PreparedLaunch& prepared) {
  Problem problem =
      problem_of(measurement.device(), prepared.kernel.get(), {prepared.range.global});
  problem.baseline = prepared.baseline;
  // Each variant has its own CL_KERNEL_WORK_GROUP_SIZE, so only the device's limits apply to all.
  if (prepared.baseline.variant) problem.limits = measurement.device().facts.limits;
  return problem;
}

Replay::Replay(MeasurementContext& measurement, PreparedLaunch& prepared,
               const ReplayOptions& options)
    : measurement_(measurement),
      prepared_(prepared),
      options_(options),
      validator_(measurement, prepared.regions, options.tolerance),
      current_(prepared.baseline) {
  run_baseline();
  validator_.save_expected();
  for (const auto& [region, bytes] : prepared.expected) {
    if (const auto difference = validator_.expect(region, bytes))
      throw SkipLaunch(Reason::bad_workload,
                       fmt::format("expected: with {}, {}; correct the kernel or the tolerance, or "
                                   "name another reference",
                                   values_text(prepared.baseline), *difference));
  }
  if (options.rejects_nan && validator_.expects_nan())
    throw SkipLaunch(Reason::bad_workload,
                     "reference: its output has a NaN, which nothing can match");

  second_run_ = run_baseline();
  is_idempotent_ = validator_.matches();
  if (is_idempotent_) return;
  validator_.refill(true);
  baseline_time_ = run_baseline();
  if (!validator_.matches()) throw SkipLaunch(Reason::not_repeatable);
}

Status Replay::use(const Candidate& candidate) {
  if (candidate.variant == current_.variant && candidate.specialization == current_.specialization)
    return Status::ok;
  if (!can_run(candidate)) return Status::unbuilt;
  try {
    use_program(prepared_, options_.programs->of(candidate).program.get(), candidate);
  } catch (const SkipLaunch&) {
    return Status::refused;
  }
  current_ = candidate;
  return Status::ok;
}

bool Replay::can_run(const Candidate& candidate) {
  return static_cast<bool>(options_.programs->of(candidate).program);
}

Sample Replay::launch(const Candidate& candidate) {
  const Status status = use(candidate);
  return status != Status::ok ? Sample{status} : time_launch(measurement_, prepared_, candidate);
}

Duration Replay::run_baseline() {
  const Sample sample = launch(prepared_.baseline);
  if (sample.status == Status::refused)
    throw SkipLaunch(Reason::baseline_failed, "the driver refused the launch");
  return sample.time;
}

Sample Replay::run_alone(const Candidate& candidate, const DeviceState& state) {
  if (state.refill != DeviceState::Refill::never) validator_.refill(false);
  if (state.is_cold) measurement_.evict_caches();
  if (state.refill != DeviceState::Refill::never && !state.is_queued && !state.is_cold)
    measurement_.finish();
  return launch(candidate);
}

Sample Replay::run_queued(const Candidate& candidate, const DeviceState& state, size_t count) {
  if (const Status status = use(candidate); status != Status::ok) return {status};
  const bool is_paired = state.refill == DeviceState::Refill::every_other;
  const Sample sample = measurement_.during(Step::launching, &candidate, [&] {
    std::vector<Enqueued> launches;
    for (size_t at = 0; at < (is_paired ? 2 * count : count + 1); ++at) {
      if (state.refill == DeviceState::Refill::always || (is_paired && at % 2 == 0))
        validator_.refill(false);
      launches.push_back(enqueue(measurement_, prepared_, candidate));
    }
    // The last first, so that this thread sleeps through them all. The first follows no launch.
    std::vector<Sample> samples;
    for (size_t at = launches.size() - 1; at > 0 && samples.size() < count;
         at -= is_paired && at > 1 ? 2 : 1)
      samples.push_back(await(launches[at], prepared_, candidate));
    return median_of(samples);
  });
  measurement_.rest();
  return sample;
}

bool Replay::is_long(Duration time) const {
  return time > (measurement_.device().facts.type == DeviceType::cpu
                     ? std::chrono::milliseconds(5)
                     : std::chrono::milliseconds(1));
}

Sample Replay::run_in(const DeviceState& state, const Candidate& candidate, Duration expected) {
  const bool is_cpu = measurement_.device().facts.type == DeviceType::cpu;
  // Linux spreads a CPU driver's threads over the cores only once they have been busy for a while.
  const Duration span = is_cpu ? std::chrono::microseconds(state.is_queued ? 4000 : 0)
                               : std::chrono::microseconds(100);
  // On a GPU, a sample of several launches pays only where it has a program's state to match.
  const int64_t most = is_cpu ? 24 : options_.program_time > Duration{} ? 3 : 1;
  const auto count =
      static_cast<size_t>(std::clamp<int64_t>(span / std::max(expected, Duration(1)), 1, most));
  if (state.is_queued) return run_queued(candidate, state, count);
  std::vector<Sample> samples;
  while (samples.size() < count) samples.push_back(run_alone(candidate, state));
  return median_of(samples);
}

// Times the baseline in each state, and takes the one that comes closest to its time in the
// program.
DeviceState Replay::choose_state() {
  using enum DeviceState::Refill;
  if (baseline_time_ == Duration{}) baseline_time_ = run_alone(prepared_.baseline, {}).time;
  const bool is_brief = !is_long(baseline_time_) && baseline_time_ > Duration{};
  const auto time_in = [&](const DeviceState& state) {
    if (!is_brief) return state.refill == never ? second_run_ : baseline_time_;
    std::vector<Sample> samples;
    while (samples.size() < 3) samples.push_back(run_in(state, prepared_.baseline, baseline_time_));
    return median_of(samples).time;
  };
  const Duration on_input = baseline_time_ = time_in({});

  const bool wakes_up =
      is_brief && options_.follows_pause && measurement_.device().facts.type == DeviceType::gpu;
  // Pausing before each sample would take too long, so what the pause costs is added to them.
  const Duration wake_up =
      wakes_up ? std::clamp(options_.program_time - on_input, Duration{}, longest_wake_up)
               : Duration{};
  const Duration wanted = options_.program_time - wake_up;
  // Without the program's times, the library's launches count as queued, and a file's do not.
  std::vector<DeviceState> states;
  if (is_brief && !wakes_up && (wanted > Duration{} || measurement_.shares_context()))
    states = {{is_idempotent_ ? never : every_other, true}, {always, true}};
  if (is_idempotent_) states.push_back({never});
  states.emplace_back();
  if (is_brief && wanted > scaled(on_input, 1.05) && measurement_.evict_caches())
    states.push_back({is_idempotent_ ? never : always, false, true});

  std::pair<double, DeviceState> best{HUGE_VAL, {}};
  for (const DeviceState& state : states) {
    const Duration time = time_in(state);
    // A kernel that uses up its input has little left to do on its own output.
    const bool has_its_work =
        state.refill == always || time + std::chrono::microseconds(3) > scaled(on_input, 0.8);
    if (wanted == Duration{} && has_its_work) return state;
    if (wanted == Duration{} || time == Duration{} ||
        (!has_its_work && wanted > scaled(on_input, 0.8)))
      continue;
    // A later state is dearer or less usual, so it has to be clearly closer.
    const double distance = std::abs(std::log(ratio(time, wanted)));
    if (distance + 0.03 < best.first) best = {distance, state};
  }
  best.second.wake_up = wake_up;
  return best.second;
}

Sample Replay::run(const Candidate& candidate) {
  if (!state_) state_ = choose_state();
  Sample sample = take_sample(candidate);
  if (sample.status == Status::ok) sample.time += state_->wake_up;
  return sample;
}

Sample Replay::take_sample(const Candidate& candidate) {
  // A candidate is launched once at first, and only a quick one several times for each sample.
  Duration& last = last_times_[candidate];
  const auto is_slow = [&] { return is_long(last) || last > 3 * baseline_time_; };
  const bool is_single = !state_->is_queued && measurement_.device().facts.type == DeviceType::cpu;
  if (const bool is_new = last == Duration{}; is_new || is_slow()) {
    const Sample sample = run_alone(candidate, *state_);
    last = sample.time;
    if (!is_new || sample.status != Status::ok || is_slow() || is_single) return sample;
  }
  const Sample sample = run_in(*state_, candidate, last);
  last = sample.time;
  return sample;
}

Status Replay::verify(const Candidate& candidate) {
  // An earlier, wrong candidate may have spoilt an input, so a mismatch gets one clean retry.
  for (const bool everything : {false, true}) {
    validator_.refill(everything);
    const Status status = launch(candidate).status;
    if (status == Status::refused || status == Status::unbuilt) return status;
    if (validator_.matches()) return Status::ok;
  }
  validator_.refill(true);
  return Status::wrong;
}

void Replay::prepare(const std::vector<Candidate>& candidates) {
  options_.programs->build(candidates);
}

void Replay::keep_only(const std::vector<Candidate>& candidates) {
  std::vector<Candidate> kept = candidates;
  kept.push_back(prepared_.baseline);
  options_.programs->keep_only(kept);
}

}  // namespace lwstune
