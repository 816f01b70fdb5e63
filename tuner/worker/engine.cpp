#include "tuner/worker/engine.hpp"

#include "common/opencl/answers.hpp"
#include "common/opencl/build.hpp"
#include "common/opencl/origin.hpp"
#include "common/skip_launch.hpp"
#include "common/stopwatch.hpp"
#include "tuner/analysis/signature.hpp"
#include "tuner/search/split_search.hpp"
#include "tuner/search/variant_search.hpp"
#include "tuner/worker/varied_inputs.hpp"

namespace lwstune {
namespace {

// Drivers hold megabytes for each built program, and a pass may meet thousands.
constexpr size_t most_programs = 64;
// On varied inputs a launch counts as endless after this long, plus this many times its usual time.
constexpr Duration varied_timeout = std::chrono::seconds(5);
constexpr int varied_slowdown = 50;

// Adds the time of its scope to one phase, less the time that nested timers have already counted.
class PhaseTimer {
 public:
  PhaseTimer(Phases& phases, Duration Phases::*phase) : phases_(phases), phase_(phase) {}
  PhaseTimer(const PhaseTimer&) = delete;
  PhaseTimer& operator=(const PhaseTimer&) = delete;
  ~PhaseTimer() { phases_.*phase_ += Clock::now() - start_ - (phases_.total() - before_); }

 private:
  Phases& phases_;
  Duration Phases::*phase_;
  Duration before_ = phases_.total();
  Clock::time_point start_ = Clock::now();
};

cl_program built_program(CandidatePrograms& builds, const Candidate& baseline) {
  const CandidatePrograms::Built& built = builds.of(baseline);
  if (!built.program)
    throw SkipLaunch(Reason::build_failed, (baseline.variant ? "reference: " : "") + built.log);
  return built.program.get();
}

ReplayOptions replay_options(const Launch& launch, CandidatePrograms& builds,
                             Clock::time_point deadline = Clock::time_point::max()) {
  return {deadline, &builds, launch.space ? launch.space->tolerance : std::nullopt,
          launch.space.has_value()};
}

}  // namespace

Engine::Engine(Device device, StepCallback on_step)
    : measurement_(std::move(device), nullptr, std::move(on_step)) {}

Engine::Engine(Device device, cl_context context) : measurement_(std::move(device), context) {}

Engine::Program& Engine::program_of(const ProgramSpec& spec) {
  if (std::exchange(has_stale_programs_, false)) programs_.clear();
  const Identity identity = identify(spec);
  if (const auto found = programs_.find(identity.id); found != programs_.end())
    return found->second;
  if (programs_.size() >= most_programs) programs_.clear();
  return programs_.emplace(identity.id, Program{identity, {measurement_, spec, phases_.build}})
      .first->second;
}

PreparedLaunch Engine::prepare(Program& program, const Launch& launch) {
  const PhaseTimer timer(phases_, &Phases::load);
  return prepare_launch(measurement_, built_program(program.builds, baseline_of(launch)), launch);
}

// Whether all of the facts are proven false of the kernel. Compiles only if that is not yet known.
bool Engine::rules_out(Job& job, const Facts& facts) {
  KernelAnalysis& analysis = *job.tuning.analysis;
  if (analysis.decides(facts)) return analysis.rules_out(facts);
  const PhaseTimer timer(phases_, &Phases::proof);
  const Launch& launch = job.first();
  Analyzer& analyzer = job.program.analyzers
                           .try_emplace(facts, measurement_.context(), measurement_.device().handle,
                                        *launch.program, job.program.identity, facts)
                           .first->second;
  // In the host's process a failed build would print the compiler's errors, so a build that is
  // expected to fail is not started. The facts then stay unknown, and nothing is stored.
  if (measurement_.shares_context() && analyzer.looks_hopeless(launch.kernel)) return false;
  analysis.add(measurement_.during(Step::building, nullptr,
                                   [&] { return analyzer.analyze(launch.kernel); }));
  return analysis.rules_out(facts);
}

// A split always needs the compiler's proof: a replay cannot show that it is safe, so --trust does
// not waive it.
bool Engine::may_split(Job& job) {
  const Launch& launch = job.first();
  return job.request.may_split && launch.fit == Fit::exact && launch.candidates.empty() &&
         !job.tuning.result.trusted && rules_out(job, facts_to_rule_out(Cover::split));
}

// Throws SkipLaunch unless the kernel may run at another local work size.
void Engine::admit(Job& job) {
  const Launch& launch = job.first();
  const auto kernel =
      make_kernel(built_program(job.program.builds, baseline_of(launch)), launch.kernel);
  // A kernel with parameters is not analysed: its author declared which variants are valid.
  if (launch.space) return;
  const auto required =
      info<std::array<size_t, 3>>(api.clGetKernelWorkGroupInfo, kernel.get(),
                                  measurement_.device().handle, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  if (required[0] != 0) throw SkipLaunch(Reason::required_size, Size(3, required.data()).text());

  job.tuning.analysis = job.request.analysis.value_or(KernelAnalysis{});
  const Facts facts = facts_to_rule_out(cover_of(launch.fit));
  job.tuning.result.trusted = !rules_out(job, facts);
  const bool was_trusted = job.request.earlier && job.request.earlier->trusted;
  if (job.tuning.result.trusted && !job.request.trust && !was_trusted)
    throw job.tuning.analysis->skip_reason(facts);
}

// The analysis has the signature if it cleared the kernel. Otherwise that takes one more build.
void Engine::read_signature(Job& job) {
  const Launch& first = job.first();
  std::vector<Parameter> parameters = job.tuning.analysis.value_or(KernelAnalysis{}).parameters;
  if (parameters.empty() && !first.arguments.empty()) {
    const PhaseTimer timer(phases_, &Phases::build);
    ProgramSpec spec = baseline_program(first);
    if (spec.kind != CodeKind::binary) spec.options += " -cl-kernel-arg-info";
    const auto program = measurement_.during(Step::building, nullptr, [&] {
      return build_afresh(measurement_.context(), measurement_.device().handle, spec);
    });
    parameters = parameters_of(make_kernel(program.get(), first.kernel).get());
  }
  std::optional<TypeNames>& names = job.program.type_names;
  if (!names)
    names.emplace(first.program->kind == CodeKind::source ? *first.program : ProgramSpec{},
                  job.program.identity.headers);
  for (const Parameter& parameter : parameters)
    job.types.push_back(names->elements_of(parameter.type));
  for (Launch& launch : job.launches) {
    job.types.resize(std::max(job.types.size(), launch.arguments.size()));
    check_arguments(parameters, job.types, launch);
    // A tolerance is for floating-point numbers only.
    if (launch.space) set_float_elements(launch, job.types);
  }
}

// Tests the request's earlier winner again, without a search.
SearchResult Engine::recheck(Job& job, const Problem& problem, Meter& meter) {
  Candidate winner = job.request.earlier->candidate;
  bool is_possible = !job.request.earlier->is_split() || may_split(job);
  if (job.first().space) {
    // A result in store format 1 lacks its variant's local memory sizes, so they are recomputed.
    const Variants variants(job.first());
    const std::optional<Variants::Index> index = variants.find(winner.parameters());
    is_possible = index && variants.is_valid(*index);
    if (is_possible) winner = variants.candidate(*index);
  }
  if (!is_possible || std::ranges::count(problem.barred, winner, &Timing::candidate) > 0)
    return {problem.baseline, Reason::no_gain};
  return confirm_winner(problem, meter, winner);
}

SearchResult Engine::search_all(Job& job, Problem problem, Meter& meter) {
  const Launch& launch = job.first();
  const Request& request = job.request;
  if (launch.space)
    return search_variants(problem, Variants(launch), meter, request.level, request.seed);
  set_candidates(problem, launch.fit, launch.candidates);
  drop_sizes_past_crash(problem);
  SearchResult found = search(problem, meter, request.level, request.seed);
  if (!is_worth_splitting(problem, found) || !may_split(job)) return found;
  return search_splits(problem, meter, request.level, request.seed, std::move(found));
}

// Nothing if the first launch changes no memory.
std::optional<SearchResult> Engine::find_winner(Job& job) {
  PreparedLaunch prepared = prepare(job.program, job.first());
  const PhaseTimer timer(phases_, &Phases::search);
  Problem problem = problem_of(measurement_, prepared);
  problem.hints = job.request.hints;
  problem.barred = job.request.barred;
  Replay replay(measurement_, prepared,
                replay_options(job.first(), job.program.builds, job.deadline));
  if (!replay.is_informative()) return std::nullopt;
  if (job.request.earlier) {
    SearchResult found = recheck(job, problem, replay);
    job.tuning.is_recheck = found.reason == Reason::none;
    if (job.tuning.is_recheck || replay.is_out_of_time()) return found;
    // An earlier --trust covered only the earlier winner, not a new search.
    if (job.tuning.result.trusted && !job.request.trust)
      throw job.tuning.analysis->skip_reason(facts_to_rule_out(Cover::exact));
  }
  return search_all(job, problem, replay);
}

// Arguments are not part of a configuration, so the winner is checked on each other set of them.
void Engine::check_other_arguments(Job& job, const Candidate& winner) {
  for (const Launch& launch : std::span(job.launches).subspan(1)) {
    PreparedLaunch prepared = prepare(job.program, launch);
    const PhaseTimer timer(phases_, &Phases::search);
    Replay replay(measurement_, prepared, replay_options(launch, job.program.builds));
    const Reason reason =
        check_on_other_arguments(problem_of(measurement_, prepared), replay, winner);
    if (reason != Reason::none)
      throw SkipLaunch(reason, reason == Reason::output_differs ? "with other arguments" : "");
  }
}

// Throws if the winner's output differs. False if the baseline cannot take these inputs.
bool Engine::replay_varied(Job& job, const Launch& varied, const Candidate& winner) {
  PreparedLaunch prepared = prepare(job.program, varied);
  const PhaseTimer timer(phases_, &Phases::search);
  std::optional<Replay> replay;
  try {
    replay.emplace(measurement_, prepared, ReplayOptions{.programs = &job.program.builds});
  } catch (const SkipLaunch&) {
    return false;
  }
  if (replay->verify(winner) != Status::ok)
    throw SkipLaunch(Reason::output_differs, "with varied inputs");
  return replay->is_informative();
}

void Engine::check_varied_inputs(Job& job, const Launch& launch, const Candidate& winner) {
  // New values can send a kernel out of bounds, which only a worker may risk.
  const Variation boldest =
      measurement_.shares_context() ? Variation::permuted : job.request.variation;
  const Duration timeout = varied_timeout + varied_slowdown * job.tuning.result.comparison.baseline;
  for (const Variation variation :
       {Variation::everything, Variation::floats, Variation::permuted}) {
    if (variation < boldest) continue;
    const std::vector<Launch> launches =
        timed(phases_.load, [&] { return vary_inputs(launch, job.types, variation); });
    bool is_shown = launches.empty();
    measurement_.set_varied(VariedRun{variation, timeout});
    for (const Launch& varied : launches) is_shown = replay_varied(job, varied, winner) || is_shown;
    measurement_.set_varied({});
    if (is_shown) return;
  }
  // A launch that changes nothing on its own inputs has nothing to show on their permutation.
  if (&launch == &job.first()) throw SkipLaunch(Reason::cannot_vary);
}

// Called before and after each job, since a source or a header can be saved at any moment.
void Engine::check_unchanged(const ProgramSpec& spec, const ProgramId& id) {
  if (identify(spec).id == id) return;
  has_stale_programs_ = true;
  throw SkipLaunch(Reason::bad_workload, "its source or a header changed during the pass");
}

// A variant is a program that the host never built, so its id and binary go with the result.
void Engine::take_variant_binary(Job& job) {
  Result& result = job.tuning.result;
  const Identity identity = identify(job.program.builds.spec_of(result.candidate));
  result.candidate_program = identity.id;
  if (!identity.can_be_stored()) return;
  const CandidatePrograms::Built& built = job.program.builds.of(result.candidate);
  job.tuning.binary = measurement_.during(Step::building, nullptr, [&] {
    return binary_of(built.program.get(), measurement_.device().handle, built.build_time);
  });
}

void Engine::run(Job& job) {
  admit(job);
  read_signature(job);
  {
    const PhaseTimer timer(phases_, &Phases::build);
    measurement_.prepare();
  }
  std::optional<SearchResult> searched = find_winner(job);
  for (size_t next = 1; !searched; ++next) {
    if (next == job.launches.size()) throw SkipLaunch(Reason::nothing_changed);
    std::swap(job.launches.front(), job.launches[next]);
    searched = find_winner(job);
  }
  SearchResult& found = *searched;
  job.program.launched.emplace(job.first().kernel, found.candidate);
  if (found.is_noisy && job.request.needs_idle_device) throw SkipLaunch(Reason::too_noisy);

  Result& result = job.tuning.result;
  result.comparison = found.comparison;
  result.level = found.is_complete ? job.request.level : Level::none;
  const std::string detail = job.first().space ? variants_text(found) : "";
  job.tuning.landscape = std::move(found.landscape);
  result.candidate = baseline_of(job.first());
  if (found.reason != Reason::none) throw SkipLaunch(found.reason, detail);

  check_other_arguments(job, found.candidate);
  // A tolerance is its author's word on the numbers in the workload, and says nothing of others.
  if (!job.first().space || !job.first().space->tolerance) {
    for (const Launch& launch : job.launches) check_varied_inputs(job, launch, found.candidate);
  }
  result.win(found.candidate);
  result.detail = detail;
  result.stack = device().type == DeviceType::cpu ? thread_stack_size() : Bytes{};
}

Tuning Engine::tune(const std::vector<Launch>& launches, const Request& request) {
  Tuning tuning{request.result};
  Result& result = tuning.result;
  result.checks = checks_version;
  result.candidate = {result.config.shape.baseline};
  result.in_program.reset();
  phases_ = {};
  measurement_.set_varied({});
  try {
    const ProgramSpec& spec = *launches.front().program;
    Job job{launches, request, program_of(spec), tuning, Clock::now() + request.time_left};
    try {
      check_unchanged(spec, result.config.program);
      run(job);
    } catch (const SkipLaunch& skip) {
      result.keep_baseline(skip.reason, skip.what());
    }
    if (result.candidate.variant && result.outcome != Outcome::pending) take_variant_binary(job);
    if (job.first().space) job.program.builds.keep_only({});
    check_unchanged(spec, result.config.program);
  } catch (const SkipLaunch& skip) {
    tuning = {request.result};
    result.keep_baseline(skip.reason, skip.what());
  } catch (const DeviceLost&) {
    throw;
  } catch (const std::exception& error) {
    result.keep_baseline(is_out_of_memory(error) ? Reason::out_of_memory : Reason::baseline_failed,
                         error.what());
  }
  tuning.is_recheck = tuning.is_recheck && result.outcome == Outcome::tuned;
  tuning.phases = phases_;
  result.cost = phases_.total();
  if (tuning.is_recheck) {
    // A rechecked winner keeps the record of its search, and of any trial in the host.
    result.level = request.earlier->level;
    result.detail = request.earlier->detail;
    result.in_program = request.earlier->in_program;
    result.cost += request.earlier->cost;
    tuning.landscape = {};
  }
  if (measurement_.shares_context()) measurement_.free_scratch();
  return tuning;
}

Binary Engine::take_binary(const ProgramSpec& spec, const ProgramId& id,
                           const std::vector<std::pair<Launch, Candidate>>& winners) {
  // The program is dropped from the cache: PoCL fixes a program's binary at the first query, so a
  // second binary would lack the code for later winners.
  check_unchanged(spec, id);
  const ProgramId own = program_of(spec).identity.id;
  Program program = std::move(programs_.extract(own).mapped());
  const CandidatePrograms::Built& built = program.builds.of({});
  if (!built.program) fail("{}", built.log);
  check_unchanged(spec, id);
  measurement_.set_varied({});
  if (!program.identity.can_be_stored())
    fail(
        "its source uses the date, the time or a path, or has an include that cannot be pinned "
        "down");
  for (const auto& [launch, candidate] : winners) {
    if (program.launched.emplace(launch.kernel, candidate).second)
      time_launch(measurement_, prepare(program, launch), candidate);
  }
  return measurement_.during(Step::building, nullptr, [&] {
    cl_device_id device = measurement_.device().handle;
    Binary binary = binary_of(built.program.get(), device, built.build_time);
    // A host that queries the build options must see its own, not those rewritten for kept headers.
    if (!spec.root.empty())
      binary.answers[build_question(CL_PROGRAM_BUILD_OPTIONS)].value = spec.options + '\0';
    // Load the binary once, so that an unusable one fails in the worker and not in a host.
    build(measurement_.context(), device, {CodeKind::binary, binary.bytes, spec.options});
    return binary;
  });
}

}  // namespace lwstune
