#include "tuner/engine.hpp"

#include "core/obstacle.hpp"
#include "runtime/answers.hpp"
#include "runtime/build.hpp"
#include "runtime/origin.hpp"
#include "tuner/proof/signature.hpp"
#include "tuner/search/confirm.hpp"
#include "tuner/search/search.hpp"

namespace lwstune {
namespace {

// Drivers hold megabytes for each built program, and a pass may meet thousands.
constexpr size_t most_programs = 64;
constexpr size_t pairs_elsewhere = 12;
constexpr double noise_elsewhere = 0.02;

// Adds the time of its scope to a phase.
class Stopwatch {
 public:
  explicit Stopwatch(Duration& total) : total_(total) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { total_ += Clock::now() - start_; }

 private:
  Duration& total_;
  Clock::time_point start_ = Clock::now();
};

template <class Work>
decltype(auto) timed(Duration& total, const Work& work) {
  const Stopwatch stopwatch(total);
  return work();
}

// A CPU driver that ran out of stack at one size will at any larger one.
void drop_doomed_sizes(Problem& problem) {
  for (const Timing& barred : problem.barred) {
    if (problem.type != DeviceType::cpu || barred.status != Status::crashed) continue;
    std::erase_if(problem.candidates,
                  [&](const Size& local) { return local.items() >= barred.local.items(); });
  }
}

}  // namespace

Engine::Engine(Device device, Herald herald, std::function<void()> on_build)
    : bench_(std::move(device)), herald_(std::move(herald)), on_build_(std::move(on_build)) {}

Engine::Program& Engine::program_of(const ProgramSpec& spec) {
  if (on_build_) on_build_();
  Identity identity = identify(spec);
  if (const auto found = programs_.find(identity.id); found != programs_.end())
    return found->second;
  if (programs_.size() >= most_programs) programs_.clear();
  Program& program = programs_[identity.id];
  program.identity = std::move(identity);
  // NVIDIA's cache does not notice a changed header, but it does notice a comment.
  ProgramSpec marked = spec;
  if (!program.identity.headers.empty()) marked.code += "\n\n// " + program.identity.id.text + '\n';
  try {
    program.built = timed(program.build_time,
                          [&] { return build(bench_.context(), bench_.device().handle, marked); });
  } catch (const Error& error) {
    program.failure = error.what();
  }
  return program;
}

void Engine::admit(Program& program, const Launch& launch, bool trust, Tuning& tuning) {
  if (!program.built) throw Obstacle(Reason::build_failed, program.failure);
  const auto kernel = make_kernel(program.built.get(), launch.kernel);
  const auto required =
      info<std::array<size_t, 3>>(api.clGetKernelWorkGroupInfo, kernel.get(),
                                  bench_.device().handle, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  if (required[0] != 0) throw Obstacle(Reason::required_size, Size(3, required.data()).text());
  if (!program.prover) {
    program.prover.emplace(bench_.context(), bench_.device().handle, *launch.program,
                           program.identity);
  }
  if (on_build_) on_build_();
  const Proof& proof = program.prover->prove(launch.kernel);
  if (proof.reason != Reason::none && !trust) throw Obstacle(proof.reason, proof.construct);
  tuning.result.trusted = proof.reason != Reason::none;
  if (proof.program) check_arguments(make_kernel(proof.program.get(), launch.kernel).get(), launch);
}

void Engine::sweep(Program& program, const Launch& launch, const Request& request, Tuning& tuning) {
  const Stage stage =
      timed(tuning.phases.load, [&] { return set_stage(bench_, program.built.get(), launch); });
  const Stopwatch stopwatch(tuning.phases.search);
  Problem problem = problem_of(bench_, stage);
  problem.hints = request.hints;
  problem.barred = request.barred;
  drop_doomed_sizes(problem);
  Replay replay(bench_, stage, deadline_, herald_);
  Finding finding = search(problem, replay, request.level, request.seed);

  Result& result = tuning.result;
  tuning.landscape = std::move(finding.landscape);
  program.launched.emplace(launch.kernel, finding.local);
  result.comparison = finding.comparison;
  result.level = finding.is_complete ? request.level : Level::none;
  if (finding.reason != Reason::none) throw Obstacle(finding.reason);
  result.outcome = Outcome::tuned;
  result.reason = Reason::none;
  result.detail.clear();
  result.local = finding.local;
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

Tuning Engine::tune(const std::vector<Launch>& launches, const Request& request) {
  Tuning tuning{request.result};
  deadline_ = Clock::now() + request.time_left;
  try {
    const Launch& first = launches.front();
    Program& program = timed(tuning.phases.build, [&]() -> Program& {
      Program& built = program_of(*first.program);
      bench_.prepare();
      return built;
    });
    timed(tuning.phases.proof, [&] { admit(program, first, request.trust, tuning); });
    sweep(program, first, request, tuning);
    for (size_t at = 1; at < launches.size(); ++at) {
      admit(program, launches[at], request.trust, tuning);
      hold_elsewhere(program, launches[at], tuning);
    }
  } catch (const DeviceLost&) {
    throw;
  } catch (const Obstacle& obstacle) {
    tuning.result.leave_alone(obstacle.reason, obstacle.what());
  } catch (const std::exception& error) {
    tuning.result.leave_alone(Reason::baseline_failed, error.what());
  }
  tuning.result.trusted = tuning.result.trusted && tuning.result.outcome == Outcome::tuned;
  tuning.result.cost = tuning.phases.total();
  return tuning;
}

Binary Engine::take_binary(const ProgramSpec& spec,
                           const std::vector<std::pair<Launch, Size>>& winners) {
  Program& known = program_of(spec);
  // Forgotten here, because PoCL's first answer is frozen and would miss later winners.
  Program program = std::move(programs_.extract(ProgramId(known.identity.id)).mapped());
  if (!program.built) fail("{}", program.failure);
  if (!program.identity.unpinned.empty() || program.identity.uses_time) {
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
  Binary binary{read_binary(program.built.get()), record_answers(program.built.get(), device),
                program.build_time};
  // Better that the worker finds a binary to be useless than a host.
  build(bench_.context(), device, {CodeKind::binary, binary.bytes, spec.options});
  return binary;
}

}  // namespace lwstune
