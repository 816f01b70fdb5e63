#include "tuner/worker/engine.hpp"

#include <algorithm>
#include <cstring>

#include "common/lower.hpp"
#include "common/opencl/answers.hpp"
#include "common/opencl/build.hpp"
#include "common/stopwatch.hpp"
#include "tuner/search/split_search.hpp"
#include "tuner/worker/copy_tuning.hpp"
#include "tuner/worker/screening.hpp"
#include "tuner/worker/size_tuning.hpp"
#include "tuner/worker/verification.hpp"

namespace lwstune {
namespace {

// Drivers hold megabytes for each built program, and a pass may meet thousands.
constexpr size_t most_programs = 64;

// A capture's arguments fit its kernel, unless an object that we did not see passed for a number.
bool may_have_wrong_arguments(const Launch& launch) {
  return !launch.captured || launch.space ||
         std::ranges::any_of(launch.arguments, [](const Argument& argument) {
           const auto* scalar = std::get_if<ScalarArgument>(&argument);
           uint64_t number = 0;
           if (scalar != nullptr && scalar->bytes.size() == sizeof number)
             std::memcpy(&number, scalar->bytes.data(), sizeof number);
           return number > 0xffff;
         });
}

// Whether the host's own build can be searched in. A CPU's driver adds code for each size, and
// launches write a program's variables, which some drivers allow beyond what they report.
bool is_unchanged_by_search(const Device& device, const ProgramSpec& spec) {
  size_t room_for_variables = 0;  // OpenCL 1.2 has none, and refuses the question.
  api.clGetDeviceInfo(device.handle, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, sizeof room_for_variables,
                      &room_for_variables, nullptr);
  return device.facts.type != DeviceType::cpu && room_for_variables == 0 &&
         !contains(all_options(spec), "-cl-std=");
}

// Adds the results that hold only for some arguments: sizes for recurring scalars, and copies.
void tune_guarded(TuningJob& job, Tuning& tuning) {
  const Request& request = job.request;
  const bool wants_copies = request.specialize && request.is_worth_copying;
  const bool has_sizes = tuning.result.outcome != Outcome::skipped;
  if (!wants_copies && !has_sizes) return;
  const std::vector<ScalarGroup> groups = scalar_groups(job);
  std::vector<Tuning> sizes;
  for (const ScalarGroup& group : groups) {
    Tuning own{tuning.result};
    if (groups.size() > 1) {
      own.result.guards.scalars = group.scalars;
      own.result.share = group.share;
      own.result.usage = group.usage;
      own.result.keep_baseline(tuning.result.reason, tuning.result.detail);
      own.result.trusted = tuning.result.trusted;
      if (has_sizes) tune_size(job, group.launches, own);
      if (!leaves_room_for_copy(own.result.reason)) continue;
    }
    std::optional<Tuning> copy =
        wants_copies ? tune_copies(job, group, groups.size() > 1 ? own : tuning) : std::nullopt;
    if (copy) own.result.share = 0;
    if (copy) tuning.guarded.push_back(std::move(*copy));
    if (groups.size() > 1 && has_sizes) sizes.push_back(std::move(own));
  }
  const auto differs = [&](const Tuning& own) {
    return own.result.candidate != tuning.result.candidate;
  };
  if (std::ranges::any_of(sizes, differs) || !tuning.guarded.empty())
    std::ranges::move(sizes, std::back_inserter(tuning.guarded));
}

// A workload file's launch that must keep its size still gets a time, for reports and `compare`.
void time_baseline(TuningJob& job, Result& result) {
  job.types();
  const PreparedLaunch prepared = job.prepare(job.first());
  const PhaseTimer timer(job.work.phases, &Phases::search);
  std::vector<Duration> times;
  for (const Clock::time_point end = Clock::now() + std::chrono::milliseconds(200);
       times.size() < 2 || (times.size() < 9 && Clock::now() < end);)
    times.push_back(time_launch(job.work.measurement, prepared, prepared.baseline).time);
  const Duration time = median({times.begin() + 1, times.end()});
  result.comparison = {time, time};
}

void run(TuningJob& job, Tuning& tuning) {
  Result& result = tuning.result;
  if (const std::optional<Duration> time = time_if_too_short_to_gain(job)) {
    result.keep_baseline(Reason::no_gain);
    result.comparison = {*time, *time};
    result.level = job.request.level;
    result.has_tried_copies = job.request.specialize;
    return;
  }
  try {
    admit(job, result);
    if (std::ranges::any_of(job.launches, may_have_wrong_arguments)) job.types();
    timed(job.work.phases.build, [&] { job.work.measurement.prepare(); });
    tune_size(job, job.launches, tuning);
  } catch (const SkipLaunch& skip) {
    result.keep_baseline(skip.reason, skip.what());
  }

  if ((result.reason == Reason::not_shape_free || result.reason == Reason::required_size) &&
      !job.first().captured && !job.work.measurement.shares_context())
    time_baseline(job, result);
  result.has_tried_copies = job.request.specialize || result.config.is_rule() || job.first().space;
  if (!leaves_room_for_copy(result.reason) || result.config.is_rule() || job.first().space) return;
  tuning.invites_copy = !job.request.specialize && invites_copy(job);
  try {
    tune_guarded(job, tuning);
  } catch (const SkipLaunch& skip) {
    // The result without guards stands.
    result.has_tried_copies = result.has_tried_copies && !leaves_pending(skip.reason) &&
                              skip.reason != Reason::nothing_changed;
  } catch (const BuildError&) {
    // So it does if the driver refuses a copy's binary.
  }
}

// A variant is a program that the host never built, so its id and binary go with the result.
void take_variant_binary(TuningJob& job, Tuning& tuning) {
  const Identity identity = identify(job.program.builds.spec_of(tuning.result.candidate));
  tuning.result.candidate_program = identity.id;
  if (identity.can_be_stored())
    tuning.binary = job.program.builds.binary_of(tuning.result.candidate);
}

}  // namespace

Engine::Engine(Device device, StepCallback on_step, BuildElsewhere build_elsewhere)
    : work_{MeasurementContext(std::move(device), nullptr, std::move(on_step))} {
  work_.measurement.build_elsewhere = std::move(build_elsewhere);
}

Engine::Engine(Device device, cl_context context, HostPrograms host_programs)
    : work_{MeasurementContext(std::move(device), context)},
      host_programs_(std::move(host_programs)) {}

KnownProgram& Engine::program_of(const ProgramSpec& spec) {
  if (std::exchange(has_stale_programs_, false)) programs_.clear();
  const Identity identity = identify(spec);
  if (const auto found = programs_.find(identity.id); found != programs_.end())
    return found->second;
  if (programs_.size() >= most_programs) programs_.clear();
  const auto spec_of = [spec](const Candidate& candidate) {
    return lower({}, candidate).program(spec);
  };
  KnownProgram made{identity, {work_.measurement, spec_of, work_.phases.build}};
  if (host_programs_ && is_unchanged_by_search(work_.measurement.device(), spec)) {
    if (cl_program own = host_programs_(identity.id)) made.builds.add({}, own);
  }
  return programs_.emplace(identity.id, std::move(made)).first->second;
}

// Called before and after each job, since a source or a header can be saved at any moment.
void Engine::check_unchanged(const ProgramSpec& spec, const Identity& known, const ProgramId& id) {
  if ((known.has_includes ? identify(spec).id : known.id) == id) return;
  has_stale_programs_ = true;
  throw SkipLaunch(Reason::bad_workload, "its source or a header changed during the pass");
}

Tuning Engine::tune(const std::vector<Launch>& launches, const Request& request) {
  Tuning tuning{request.result};
  Result& result = tuning.result;
  result.checks = checks_version;
  result.candidate = {result.config.shape.baseline};
  result.in_program.reset();
  result.superseded = {};
  result.runners_up.clear();
  work_.phases = {};
  work_.measurement.set_duty(request.duty);
  try {
    const ProgramSpec& spec = *launches.front().program;
    TuningJob job(work_, program_of(spec), request, launches);
    check_unchanged(spec, job.program.identity, result.config.program);
    run(job, tuning);
    if (!job.first().space) tuning.analysis = job.analysis;
    if (result.candidate.variant && result.outcome != Outcome::pending)
      take_variant_binary(job, tuning);
    if (job.first().space) job.program.builds.keep_only({});
    check_unchanged(spec, job.program.identity, result.config.program);
  } catch (const SkipLaunch& skip) {
    tuning = {request.result};
    result.keep_baseline(skip.reason, skip.what());
  } catch (const DeviceLost&) {
    throw;
  } catch (const std::exception& error) {
    tuning.guarded.clear();
    result.keep_baseline(is_out_of_memory(error) ? Reason::out_of_memory : Reason::baseline_failed,
                         error.what());
  }

  tuning.is_recheck = tuning.is_recheck && result.outcome == Outcome::tuned;
  tuning.phases = work_.phases;
  result.cost = work_.phases.total();
  for (Tuning& guarded : tuning.guarded)
    guarded.result.cost = scaled(result.cost, guarded.result.share);
  if (tuning.is_recheck) {
    // A rechecked winner keeps the record of its search, and of any trial in the host.
    result.level = request.earlier->level;
    result.detail = request.earlier->detail;
    result.in_program = request.earlier->in_program;
    result.cost += request.earlier->cost;
    tuning.landscape = {};
  }
  if (result.reason == Reason::out_of_memory) work_.measurement.forget_contents();
  if (work_.measurement.shares_context()) work_.measurement.free_scratch();
  work_.measurement.rest();
  return tuning;
}

Chosen Engine::choose(std::vector<Launch> launches, std::vector<Request> requests) {
  const Request& request = requests.front();
  const Clock::time_point deadline = Clock::now() + request.time_left;
  Chosen chosen{{launches.front().part_of->operation, {}, request.level, request.specialize}};
  // The jobs refer to their programs, so none may be dropped meanwhile.
  if (programs_.size() + launches.size() > most_programs) programs_.clear();
  work_.phases = {};
  std::deque<TuningJob> jobs;
  for (size_t at = 0; at < launches.size(); ++at)
    jobs.emplace_back(work_, program_of(*launches[at].program), requests[at],
                      std::vector{launches[at]});
  std::vector<Screened> alternatives = screen(jobs);
  for (size_t at = 0; at < launches.size(); ++at)
    std::tie(launches[at], requests[at].analysis) = std::pair(jobs[at].first(), jobs[at].analysis);
  jobs.clear();
  chosen.phases = work_.phases;

  // Rewrites, and a CPU's sizes, can change the order more than a longer search on a GPU does.
  const bool looks_further =
      request.specialize || request.level >= Level::wide || device().type == DeviceType::cpu;
  const Duration limit =
      scaled(alternatives.front().entry.time, request.level == Level::exhaustive ? 1e6
                                              : looks_further                    ? 1.5
                                                                                 : 1.08);
  const size_t most_tuned = request.level == Level::exhaustive ? SIZE_MAX
                            : request.level == Level::fast     ? 1
                            : looks_further                    ? 3
                                                               : 2;
  for (auto& [entry, members, leaders] :
       std::span(alternatives).first(std::min(most_tuned, alternatives.size()))) {
    if (entry.status != Status::ok || entry.time > limit) break;
    Duration total = -extra_piece_cost;
    entry.is_tuned = true;
    for (size_t step = 0; step < members.size(); ++step) {
      Request own = requests[members[step]];
      own.time_left = deadline - Clock::now();
      if (step < leaders.size() && !leaders[step].is_null()) own.hints = {leaders[step]};
      const Tuning& tuning = chosen.tunings.emplace_back(tune({launches[members[step]]}, own));
      const Duration time =
          (tuning.guarded.empty() ? tuning : tuning.guarded.front()).result.best_time();
      total = time == Duration{} || total == Duration::max() ? Duration::max()
                                                             : total + time + extra_piece_cost;
      chosen.phases += tuning.phases;
    }
    if (total != Duration::max()) entry.time = total;
  }
  for (const Screened& one : alternatives) chosen.ranking.alternatives.push_back(one.entry);
  std::ranges::stable_sort(chosen.ranking.alternatives, {}, [](const Ranking::Entry& entry) {
    return std::tuple(entry.status, !entry.is_tuned, entry.time);
  });
  if (Clock::now() >= deadline) chosen.ranking.level = Level::none;
  return chosen;
}

Binary Engine::take_binary(const ProgramSpec& spec, const ProgramId& id,
                           const std::vector<std::pair<Launch, Candidate>>& winners) {
  // The program is dropped from the cache: PoCL fixes a program's binary at the first query, so a
  // second binary would lack the code for later winners.
  const ProgramId own = program_of(spec).identity.id;
  KnownProgram program = std::move(programs_.extract(own).mapped());
  check_unchanged(spec, program.identity, id);
  const CandidatePrograms::Built& built = program.builds.of({});
  if (!built.program) fail("{}", built.log);
  check_unchanged(spec, program.identity, id);
  if (!program.identity.can_be_stored())
    fail(
        "its source uses the date, the time or a path, or has an include that cannot be pinned "
        "down");

  const MeasurementContext& measurement = work_.measurement;
  for (const auto& [launch, candidate] : winners) {
    if (device().type == DeviceType::cpu &&
        program.launched.emplace(launch.kernel, candidate).second)
      time_launch(measurement, prepare_launch(measurement, built.program.get(), launch), candidate);
  }
  Binary binary = program.builds.binary_of({});
  // A host that queries the build options must see its own, not those rewritten for kept headers.
  if (!spec.root.empty())
    binary.answers[build_question(CL_PROGRAM_BUILD_OPTIONS)].value = spec.options + '\0';
  // Load the binary once, so that an unusable one fails in the worker and not in a host.
  measurement.during(Step::building, nullptr, [&] {
    return build(measurement.context(), measurement.device().handle,
                 {CodeKind::binary, binary.bytes, spec.options});
  });
  measurement.rest();
  return binary;
}

Binary Engine::build_binary(const ProgramSpec& spec) const {
  Duration time{};
  const Handle<cl_program> program = timed(time, [&] { return work_.measurement.build(spec); });
  return binary_of(program.get(), work_.measurement.device().handle, time);
}

}  // namespace lwstune
