#include "tuner/worker/verification.hpp"

#include "common/stopwatch.hpp"

namespace lwstune {
namespace {

// On varied inputs a launch counts as endless after this long, plus this many times its usual time.
constexpr Duration varied_timeout = std::chrono::seconds(5);
constexpr int varied_slowdown = 50;
constexpr Duration least_saving_on_gpu = std::chrono::nanoseconds(700);

bool is_captured_on_gpu(const TuningJob& job) {
  return job.device().type == DeviceType::gpu && job.first().captured;
}

// By how much the winner's time grows with the baseline's, from the lightest sample to the
// heaviest. Nothing if they are too alike to tell.
std::optional<double> slope_of(std::span<const PairedTest> tests) {
  const auto [light, heavy] = std::ranges::minmax(
      tests, {}, [](const PairedTest& test) { return test.comparison.baseline; });
  const Comparison& low = light.comparison;
  const Comparison& high = heavy.comparison;
  if (low.baseline == Duration{} || high.baseline < scaled(low.baseline, 1.2)) return std::nullopt;
  return std::max(0.0, ratio(high.tuned - low.tuned, high.baseline - low.baseline));
}

// The launches that a sample stands for may have had less work than it, as on a shrinking matrix.
// They gain less if the winner's time does not shrink as fast as the baseline's.
double gain_in_program(const SampleUsage& usage, const Comparison& replayed,
                       std::optional<double> slope) {
  if (!slope || usage.launches == 0 || replayed.gain() <= 1) return replayed.gain();
  const Duration mean = usage.time / static_cast<int64_t>(usage.launches);
  const Duration tuned = replayed.tuned - scaled(replayed.baseline - mean, *slope);
  return mean < replayed.baseline && tuned > Duration{}
             ? std::clamp(ratio(mean, tuned), 1.0, replayed.gain())
             : replayed.gain();
}

void drop_wrong_runners_up(Replay& replay, Finalists& finalists) {
  std::erase_if(finalists.runners_up,
                [&](const Candidate& other) { return replay.verify(other) != Status::ok; });
}

// False if the baseline cannot take these inputs.
bool replay_varied(TuningJob& job, const Launch& varied, Finalists& finalists) {
  PreparedLaunch prepared = job.prepare(varied);
  const PhaseTimer timer(job.work.phases, &Phases::search);
  std::optional<Replay> replay;
  try {
    replay.emplace(job.work.measurement, prepared, ReplayOptions{.programs = &finalists.programs});
  } catch (const SkipLaunch&) {
    return false;
  }
  if (replay->verify(finalists.winner) != Status::ok)
    throw SkipLaunch(Reason::output_differs, "with varied inputs");
  drop_wrong_runners_up(*replay, finalists);
  return replay->is_informative();
}

// Tells the supervisor, for as long as it lives, that a crash or a hang is the input's fault.
class VariedScope {
 public:
  VariedScope(MeasurementContext& measurement, const VariedRun& run) : measurement_(measurement) {
    measurement.set_varied(run);
  }
  VariedScope(const VariedScope&) = delete;
  VariedScope& operator=(const VariedScope&) = delete;
  ~VariedScope() { measurement_.set_varied({}); }

 private:
  MeasurementContext& measurement_;
};

// False if no variation showed anything.
bool check_varied(TuningJob& job, const Launch& launch, Finalists& finalists) {
  // New values can send a kernel out of bounds, which only a worker may risk.
  const Variation boldest =
      job.work.measurement.shares_context() ? Variation::permuted : job.request.variation;
  const std::vector<Elements>& types = job.types();
  for (const Variation variation :
       {Variation::everything, Variation::floats, Variation::permuted}) {
    if (variation < boldest) continue;
    const std::vector<Launch> launches = timed(job.work.phases.load, [&] {
      return vary_inputs(launch, types, variation, job.work.varied_contents);
    });
    const VariedScope scope(
        job.work.measurement,
        {variation, varied_timeout + varied_slowdown * finalists.comparison.baseline});
    bool is_shown = launches.empty();
    for (const Launch& varied : launches)
      is_shown = replay_varied(job, varied, finalists) || is_shown;
    if (is_shown) return true;
  }
  return false;
}

}  // namespace

std::vector<PairedTest> test_on_each(TuningJob& job, std::span<const Launch> launches,
                                     Finalists& finalists) {
  std::vector<PairedTest> tests{{finalists.comparison, true}};
  for (const Launch& launch : launches.subspan(1)) {
    PreparedLaunch prepared = job.prepare(launch);
    const PhaseTimer timer(job.work.phases, &Phases::search);
    ReplayOptions options = job.replay_options(launch, finalists.programs);
    options.deadline = Clock::time_point::max();
    Replay replay(job.work.measurement, prepared, options);
    const auto test = check_on_other_arguments(problem_of(job.work.measurement, prepared), replay,
                                               finalists.winner);
    if (!test) throw SkipLaunch(Reason::output_differs, "with other arguments");
    tests.push_back(*test);
    drop_wrong_runners_up(replay, finalists);
  }
  return tests;
}

Weighed weigh(std::span<const Launch> launches, std::span<const PairedTest> tests) {
  const std::optional<double> slope = slope_of(tests);
  Duration before{};
  Duration after{};
  Duration expected{};
  for (size_t at = 0; at < launches.size(); ++at) {
    before += launches[at].usage.time;
    after += scaled(launches[at].usage.time, 1 / tests[at].comparison.gain());
    expected += scaled(launches[at].usage.time,
                       1 / gain_in_program(launches[at].usage, tests[at].comparison, slope));
  }
  Comparison whole = tests.front().comparison;
  const bool is_weighed = after > Duration{} && launches.size() > 1;
  if (is_weighed ? ratio(before, after) < least_gain
                 : std::ranges::any_of(tests, &PairedTest::loses))
    throw SkipLaunch(Reason::loses_elsewhere);
  if (!is_weighed) return {whole.gain(), whole};
  const double change = std::max(ratio(before, expected), 1.0) / whole.gain();
  return {ratio(before, after),
          {whole.baseline, scaled(whole.tuned, 1 / change), whole.gain_low * change,
           whole.gain_high * change, whole.pairs}};
}

void check_varied_inputs(TuningJob& job, std::span<const Launch> launches, Finalists& finalists) {
  // A tolerance is its author's word on the numbers in the workload, and says nothing of others.
  if (launches.front().space && launches.front().space->tolerance) return;
  for (const Launch& launch : launches) {
    // A launch that changes nothing on its own inputs may have nothing to show on others.
    if (!check_varied(job, launch, finalists) && &launch == launches.data())
      throw SkipLaunch(Reason::cannot_vary);
  }
}

bool is_within_noise(const TuningJob& job, const Comparison& comparison) {
  return is_captured_on_gpu(job) && comparison.baseline - comparison.tuned < least_saving_on_gpu;
}

std::optional<Duration> time_if_too_short_to_gain(TuningJob& job) try {
  if (!is_captured_on_gpu(job) || job.request.level == Level::exhaustive) return std::nullopt;
  MeasurementContext& measurement = job.work.measurement;
  const Duration limit = least_saving_on_gpu + timed(job.work.phases.build, [&] {
                           return measurement.empty_launch_time();
                         });
  const auto is_short = [&](Duration time) { return time > Duration{} && time < limit; };
  if (!std::ranges::all_of(job.launches,
                           [&](const Launch& launch) { return is_short(launch.usage.typical); }))
    return std::nullopt;
  // The program's times may be those of a stored winner, or of another device.
  std::optional<Duration> first;
  for (const Launch& launch : job.launches) {
    PreparedLaunch prepared = job.prepare(launch);
    const PhaseTimer timer(job.work.phases, &Phases::search);
    const Duration time =
        Replay(measurement, prepared, job.replay_options(launch, job.program.builds))
            .run(prepared.baseline)
            .time;
    if (!is_short(time)) return std::nullopt;
    first = first.value_or(time);
  }
  return first;
} catch (const SkipLaunch&) {
  return std::nullopt;
}

}  // namespace lwstune
