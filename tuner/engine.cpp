#include "tuner/engine.hpp"

#include "core/obstacle.hpp"
#include "runtime/answers.hpp"
#include "runtime/build.hpp"
#include "runtime/origin.hpp"
#include "tuner/proof/signature.hpp"
#include "tuner/search/confirm.hpp"
#include "tuner/search/split_search.hpp"
#include "tuner/stopwatch.hpp"
#include "tuner/variants/variant_tuner.hpp"

namespace lwstune {
namespace {

// Drivers hold megabytes for each built program, and a pass may meet thousands.
constexpr size_t most_programs = 64;
constexpr size_t pairs_elsewhere = 12;
constexpr double noise_elsewhere = 0.02;

}  // namespace

Engine::Engine(Device device, Herald herald, std::function<void()> on_build)
    : bench_(std::move(device)), herald_(std::move(herald)), on_build_(std::move(on_build)) {}

Engine::Engine(Device device, cl_context context) : bench_(std::move(device), context) {}

Engine::Program& Engine::program_of(const ProgramSpec& spec) {
  if (on_build_) on_build_();
  Identity identity = identify(spec);
  if (const auto found = programs_.find(identity.id); found != programs_.end())
    return found->second;
  if (programs_.size() >= most_programs) programs_.clear();
  Program& program = programs_[identity.id];
  program.identity = std::move(identity);

  try {
    program.built = timed(program.build_time, [&] { return bench_.build(spec); });
  } catch (const Error& error) {
    program.failure = error.what();
  }
  return program;
}

Clearance Engine::prove(Program& program, const Launch& launch, Claim claim, Tuning& tuning) {
  const Stopwatch stopwatch(tuning.phases.proof);
  if (on_build_) on_build_();
  Prover& prover = program.provers
                       .try_emplace(claim, bench_.context(), bench_.device().handle,
                                    *launch.program, program.identity, claim)
                       .first->second;
  // Only the compiler's word is a verdict that lasts, so this one names no construct.
  if (bench_.is_guest() && prover.looks_hopeless(launch.kernel)) return {Reason::not_shape_free};
  return prover.prove(launch.kernel);
}

void Engine::admit(Program& program, const Launch& launch, const Request& request, Tuning& tuning) {
  if (!program.built) throw Obstacle(Reason::build_failed, program.failure);
  const auto kernel = make_kernel(program.built.get(), launch.kernel);
  const auto required =
      info<std::array<size_t, 3>>(api.clGetKernelWorkGroupInfo, kernel.get(),
                                  bench_.device().handle, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  if (required[0] != 0) throw Obstacle(Reason::required_size, Size(3, required.data()).text());
  tuning.clearance =
      request.clearance ? *request.clearance : prove(program, launch, Claim::shape_free, tuning);
  const Clearance& clearance = *tuning.clearance;
  if (clearance.reason != Reason::none && !request.trust)
    throw Obstacle(clearance.reason, clearance.construct);
  tuning.result.trusted = clearance.reason != Reason::none;
}

// No replay could make up for this proof, so --trust does not waive it.
bool Engine::can_split(Program& program, const Launch& launch, Tuning& tuning) {
  Clearance& clearance = *tuning.clearance;
  if (clearance.reason != Reason::none) return false;
  if (!clearance.can_split) {
    const Clearance answer = prove(program, launch, Claim::range_free, tuning);
    if (answer.is_lasting()) clearance.can_split = answer.reason == Reason::none;
  }
  return clearance.can_split.value_or(false);
}

void Engine::sweep(Program& program, const Launch& launch, const Request& request, Tuning& tuning) {
  Phases& phases = tuning.phases;
  const Stage stage =
      timed(phases.load, [&] { return set_stage(bench_, program.built.get(), launch); });
  Problem problem = problem_of(bench_, stage);
  allow(problem, launch.fit, launch.candidates);
  problem.hints = request.hints;
  problem.barred = request.barred;
  drop_doomed_sizes(problem);
  Replay replay = timed(phases.search, [&] { return Replay(bench_, stage, deadline_, herald_); });
  Finding finding =
      timed(phases.search, [&] { return search(problem, replay, request.level, request.seed); });
  const bool may_split = request.may_split && launch.fit == Fit::exact && launch.candidates.empty();
  if (may_split && is_worth_splitting(problem, finding) && can_split(program, launch, tuning)) {
    const Stopwatch stopwatch(phases.search);
    finding = search_splits(problem, replay, request.level, request.seed, std::move(finding));
  }

  Result& result = tuning.result;
  program.launched.emplace(launch.kernel, finding.local);
  if (finding.is_noisy && request.wants_calm) throw Obstacle(Reason::too_noisy);
  tuning.landscape = std::move(finding.landscape);
  result.comparison = finding.comparison;
  result.level = finding.is_complete ? request.level : Level::none;
  if (finding.reason != Reason::none) throw Obstacle(finding.reason);
  result.win(finding.local);
  result.split = stage.splits(finding.local);
  result.stack = problem.type == DeviceType::cpu ? thread_stack_size() : Bytes{};
}

// Scalars are not part of a config id, so the winner must do for every set of them.
void Engine::hold_elsewhere(const Program& program, const Launch& launch, Tuning& tuning) {
  const Stage stage =
      timed(tuning.phases.load, [&] { return set_stage(bench_, program.built.get(), launch); });
  const Stopwatch stopwatch(tuning.phases.search);
  Replay replay(bench_, stage, Clock::time_point::max(), herald_);
  const Problem problem = problem_of(bench_, stage);
  Sampler sampler(problem, replay);
  const Size& winner = tuning.result.local;
  if (!sampler.verify(winner)) throw Obstacle(Reason::output_differs, "with other scalars");
  if (confirm(problem, sampler, winner, pairs_elsewhere, noise_elsewhere).loses)
    throw Obstacle(Reason::loses_elsewhere);
}

void Engine::tune_sizes(const std::vector<Launch>& launches, const Request& request,
                        Tuning& tuning) {
  const Launch& first = launches.front();
  Program& program = timed(tuning.phases.build, [&]() -> Program& {
    Program& built = program_of(*first.program);
    bench_.prepare();
    return built;
  });
  admit(program, first, request, tuning);
  for (const Launch& launch : launches) check_arguments(tuning.clearance->parameters, launch);
  sweep(program, first, request, tuning);
  for (size_t at = 1; at < launches.size(); ++at) hold_elsewhere(program, launches[at], tuning);
}

Tuning Engine::tune(const std::vector<Launch>& launches, const Request& request) {
  Tuning tuning{request.result};
  tuning.result.in_program.reset();
  deadline_ = Clock::now() + request.time_left;
  try {
    if (launches.front().space) {
      tune_variants(bench_, launches.front(), request, herald_, on_build_, tuning);
    } else {
      tune_sizes(launches, request, tuning);
    }
  } catch (const DeviceLost&) {
    throw;
  } catch (const Obstacle& obstacle) {
    tuning.result.leave_alone(obstacle.reason, obstacle.what());
  } catch (const std::exception& error) {
    tuning.result.leave_alone(
        is_out_of_memory(error) ? Reason::out_of_memory : Reason::baseline_failed, error.what());
  }
  tuning.result.trusted = tuning.result.trusted && tuning.result.outcome == Outcome::tuned;
  tuning.result.cost = tuning.phases.total();
  if (bench_.is_guest()) bench_.free_scratch();
  return tuning;
}

Binary Engine::take_binary(const ProgramSpec& spec,
                           const std::vector<std::pair<Launch, Size>>& winners) {
  Program& known = program_of(spec);
  // Forgotten here, because PoCL's first answer is frozen and would miss later winners.
  Program program = std::move(programs_.extract(ProgramId(known.identity.id)).mapped());
  if (!program.built) fail("{}", program.failure);
  if (!program.identity.can_be_stored()) {
    fail("the program cannot be served from a binary");
  }
  for (const auto& [launch, local] : winners) {
    if (!program.launched.emplace(launch.kernel, local).second) continue;
    const Stage stage = set_stage(bench_, program.built.get(), launch);
    if (herald_) herald_(local);
    time_launch(bench_, stage, local);
  }
  if (on_build_) on_build_();
  cl_device_id device = bench_.device().handle;
  Binary binary = binary_of(program.built.get(), device, program.build_time);
  // A host that is served this gave its own options, not those that lead into a kept folder.
  if (!spec.root.empty())
    binary.answers[build_question(CL_PROGRAM_BUILD_OPTIONS)].value = spec.options + '\0';
  // Better that the worker finds a binary to be useless than a host.
  build(bench_.context(), device, {CodeKind::binary, binary.bytes, spec.options});
  return binary;
}

}  // namespace lwstune
