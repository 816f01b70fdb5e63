#include "tuner/worker/copy_tuning.hpp"

#include <algorithm>

#include "common/lower.hpp"
#include "common/opencl/build.hpp"
#include "common/opencl/origin.hpp"
#include "common/stopwatch.hpp"
#include "tuner/search/copy_search.hpp"
#include "tuner/transform/copy_source.hpp"
#include "tuner/transform/variants.hpp"
#include "tuner/worker/verification.hpp"

namespace lwstune {
namespace {

// A copy computes ids in 32 bits, and pads its range.
constexpr size_t longest_axis = size_t{1} << 30;

// Below the level `wide`, a rewrite is not compiled again for a kernel that it has failed this
// often.
constexpr int most_losses = 2;

// In one run of the program. Loading a copy can cost its first launch as much.
constexpr Duration least_saving = std::chrono::microseconds(25);

bool overlap(const Launch& launch, const MemoryArgument& a, const MemoryArgument& b) {
  const auto end_of = [&](const MemoryArgument& part) {
    return part.size.count != 0 ? part.origin + part.size : launch.memory[part.index].size;
  };
  return a.index == b.index && a.origin < end_of(b) && b.origin < end_of(a);
}

bool is_unaliased(const Launch& launch, uint32_t index) {
  const auto* own = std::get_if<MemoryArgument>(&launch.arguments[index]);
  return own != nullptr && std::ranges::count_if(launch.arguments, [&](const Argument& argument) {
                             const auto* other = std::get_if<MemoryArgument>(&argument);
                             return other != nullptr && overlap(launch, *own, *other);
                           }) == 1;
}

class CopyTuning {
 public:
  CopyTuning(TuningJob& job, const ScalarGroup& group, Tuning& plain)
      : job_(job), group_(group), launches_(group.launches), plain_(plain) {}

  std::optional<Tuning> run() {
    if (is_too_little(
            saving(plain_.result.comparison.gain(), 2 * plain_.result.comparison.gain())) ||
        !admit())
      return std::nullopt;
    find_rewrites();
    // Constants let a compiler fold arithmetic, which can change its rounding. The rest may still
    // do.
    for (int round = 0; round < 3; ++round) {
      CandidatePrograms programs(
          job_.work.measurement, [&](const Candidate& candidate) { return spec_of(candidate); },
          job_.work.phases.build);
      programs.add({}, job_.baseline_program());
      const SearchResult found = search(programs);
      plain_.landscape.add(found.landscape);
      count_losses(found);
      if (found.reason == Reason::out_of_time) throw SkipLaunch(found.reason);
      bool has_differed = found.reason == Reason::output_differs;
      try {
        if (found.reason == Reason::none) return verify(programs, found);
      } catch (const SkipLaunch& skip) {
        has_differed = skip.reason == Reason::output_differs;
        if (has_differed) plain_.landscape.at(found.candidate).status = Status::wrong;
        if (leaves_pending(skip.reason)) throw;
      }
      const auto is_unbuilt = [](const Timing& timing) {
        return !timing.candidate.specialization || timing.status == Status::unbuilt;
      };
      if (std::ranges::all_of(found.landscape.timings, is_unbuilt) &&
          !std::exchange(original_.stays_kernel, true))
        continue;
      Specialization& all = problem_.possible.all;
      if (!has_differed || !std::exchange(all.has_constant_range, false)) break;
      all.constants.clear();
    }
    return std::nullopt;
  }

 private:
  const Launch& first() const { return launches_.front(); }

  bool admit() {
    const Launch& launch = first();
    if ((launch.captured && launch.captured->is_recorded) || !launch.candidates.empty() ||
        launch.arguments.empty() || !job_.program.identity.can_be_stored() ||
        !Candidate{launch.baseline}.can_cover(launch.global) ||
        std::ranges::max(launch.global) > longest_axis)
      return false;
    const PhaseTimer timer(job_.work.phases, &Phases::proof);
    Analyzer& analyzer = job_.analyzer();
    if (job_.work.measurement.shares_context() &&
        analyzer.looks_hopeless(launch.kernel, facts_against_copy()))
      return false;
    auto source = job_.work.measurement.during(Step::building, nullptr,
                                               [&] { return analyzer.own_part(launch.kernel); });
    if (!source) return false;
    job_.types();
    original_ = {launch.kernel, std::move(*source), job_.analysis.parameters, launch.range()};
    original_.names_version = contains(launch.program->options, "-cl-std=");
    return std::ranges::count(original_.parameters, ParameterKind::unknown, &Parameter::kind) == 0;
  }

  void find_rewrites() {
    const Launch& launch = first();
    const bool has_required_size = plain_.result.reason == Reason::required_size;
    const bool works_alone = job_.rules_out(facts_against_virtual_ids());
    const bool may_restrict = works_alone && job_.rules_out(facts_against_restrict());
    problem_.may_resize =
        !has_required_size && works_alone && job_.rules_out(facts_to_rule_out(Cover::exact));
    problem_.own_size = launch.baseline;
    original_.stays_kernel = !works_alone;
    original_.keeps_size = !problem_.may_resize;

    Specialization all{.constants = common_integers(job_, launches_), .has_constant_range = true};
    // With one sample for launches whose scalars varied, nothing shows which of them stay.
    if (launches_.size() == 1 && launch.usage.exact < launch.usage.launches / 2)
      all.constants.clear();
    // Where the driver chose the work-groups, their ids are not known.
    all.has_virtual_ids = works_alone && !has_required_size && !is_offset(launch.offset) &&
                          (problem_.may_resize || !launch.baseline.is_null());
    for (uint32_t index = 0; index < original_.parameters.size(); ++index) {
      const ParameterKind kind = original_.parameters[index].kind;
      if (kind == ParameterKind::buffer || kind == ParameterKind::image) all.memory.insert(index);
      const auto is_alone = [&](const Launch& sample) { return is_unaliased(sample, index); };
      if (kind == ParameterKind::buffer && may_restrict && std::ranges::all_of(launches_, is_alone))
        all.restricted.insert(index);
    }
    if (all.memory.size() < 2) all.restricted.clear();
    const Losses losses =
        job_.request.level < Level::wide ? job_.work.losses[launch.kernel] : Losses{};
    problem_.possible = {
        all, losses.unroll < most_losses && job_.analyzer().mentions(launch.kernel, "for"),
        losses.items < most_losses, launch.global};
  }

  void count_losses(const SearchResult& found) {
    Losses& losses = job_.work.losses[first().kernel];
    const auto count = [&](int& own, const auto& has) {
      if (std::ranges::any_of(problem_.copies, has))
        own = has(found.candidate.program_key().second) ? 0 : own + 1;
    };
    count(losses.unroll, [](const Specialization& copy) { return copy.unroll > 0; });
    count(losses.items, [](const Specialization& copy) { return copy.items > 1; });
  }

  // Zero if the program's times are not known.
  Duration saving(double from, double to) const {
    return scaled(group_.usage.time, 1 / from - 1 / to);
  }
  bool is_too_little(Duration saved) const {
    return group_.usage.time > Duration{} && saved < least_saving;
  }

  ProgramSpec spec_of(const Candidate& candidate) const {
    ProgramSpec spec = *first().program;
    spec.code = copy_source(original_, *candidate.specialization);
    return spec;
  }

  SearchResult search(CandidatePrograms& programs) {
    for (size_t next = 1;; ++next) {
      PreparedLaunch prepared = job_.prepare(first());
      const PhaseTimer timer(job_.work.phases, &Phases::search);
      Replay replay(job_.work.measurement, prepared, job_.replay_options(first(), programs));
      if (replay.is_informative()) {
        Problem& problem = problem_.problem = problem_of(job_.work.measurement, prepared);
        problem.barred = job_.request.barred;
        if (plain_.result.outcome == Outcome::tuned)
          problem.original = std::exchange(problem.baseline, plain_.result.candidate);
        problem_.copies = first_copies(problem_.possible, job_.device(), job_.request.level);
        return search_copies(problem_, replay, job_.request.level);
      }
      if (next == launches_.size()) throw SkipLaunch(Reason::nothing_changed);
      std::swap(launches_.front(), launches_[next]);
    }
  }

  std::optional<Tuning> verify(CandidatePrograms& programs, const SearchResult& found) {
    Finalists finalists{programs, found.candidate, found.comparison};
    const auto [gain, expected] = weigh(launches_, test_on_each(job_, launches_, finalists));
    const double size_gain = plain_.replayed_gain;
    if (gain < least_gain * size_gain || is_too_little(saving(size_gain, gain)) ||
        is_within_noise(job_, found.comparison))
      return std::nullopt;
    check_varied_inputs(job_, launches_, finalists);

    Tuning copy{plain_.result, plain_.landscape};
    const PhaseTimer timer(job_.work.phases, &Phases::build);
    copy.binary = programs.binary_of(found.candidate);
    // As a host will, so that a binary that does not load fails here. The second time shows what a
    // load costs.
    Duration load_time{};
    for (int load = 0; load < 2; ++load) {
      const Stopwatch stopwatch(load_time = {});
      make_kernel(build(job_.work.measurement.context(), job_.work.measurement.device().handle,
                        {CodeKind::binary, copy.binary->bytes, first().program->options})
                      .get(),
                  copy_name);
    }
    // The program's own stored binary, which spares every run a build, helps to repay it.
    const Duration saved = saving(size_gain, gain) + job_.program.builds.of({}).build_time;
    if (group_.usage.time > Duration{} && load_time > saved + std::chrono::milliseconds(5))
      return std::nullopt;

    Result& result = copy.result;
    result.win(found.candidate);
    result.guards = lower({.global = first().global}, found.candidate).guards();
    result.guards.scalars.insert(group_.scalars.begin(), group_.scalars.end());
    result.candidate_program = identify(spec_of(found.candidate)).id;
    result.comparison = expected;
    result.size_gain = std::min(plain_.result.comparison.gain(), expected.gain());
    result.share = group_.share;
    result.usage = group_.usage;
    result.level = job_.request.level;
    result.trusted = false;
    result.runners_up.clear();
    result.stack = job_.device().type == DeviceType::cpu ? thread_stack_size() : Bytes{};
    return copy;
  }

  TuningJob& job_;
  const ScalarGroup& group_;
  std::vector<Launch> launches_;
  Tuning& plain_;
  OriginalKernel original_;
  CopyProblem problem_;
};

}  // namespace

std::optional<Tuning> tune_copies(TuningJob& job, const ScalarGroup& group, Tuning& plain) {
  return CopyTuning(job, group, plain).run();
}

bool invites_copy(TuningJob& job) {
  const Launch& launch = job.first();
  if (launch.space || launch.program->kind != CodeKind::source || launch.arguments.size() < 2 ||
      job.analysis.use_of(facts_against_virtual_ids()) != nullptr)
    return false;
  return job.analysis.use_of({Fact::reads_group}) != nullptr ||
         job.analyzer().mentions(launch.kernel, "for");
}

}  // namespace lwstune
