#include "tuner/worker/tuning_job.hpp"

#include <algorithm>

#include "common/opencl/build.hpp"
#include "tuner/analysis/signature.hpp"
#include "tuner/transform/variants.hpp"

namespace lwstune {

TuningJob::TuningJob(DeviceWork& own_work, KnownProgram& own_program, const Request& own_request,
                     std::vector<Launch> own_launches)
    : work(own_work),
      program(own_program),
      request(own_request),
      launches(std::move(own_launches)) {
  std::ranges::stable_sort(launches, std::greater(),
                           [](const Launch& launch) { return launch.usage.time; });
}

cl_program TuningJob::baseline_program() {
  const Candidate baseline = baseline_of(first());
  const CandidatePrograms::Built& built = program.builds.of(baseline);
  if (!built.program)
    throw SkipLaunch(Reason::build_failed, (baseline.variant ? "reference: " : "") + built.log);
  return built.program.get();
}

PreparedLaunch TuningJob::prepare(const Launch& launch) {
  const PhaseTimer timer(work.phases, &Phases::load);
  return prepare_launch(work.measurement, baseline_program(), launch);
}

ReplayOptions TuningJob::replay_options(const Launch& launch, CandidatePrograms& programs) const {
  return {deadline,
          &programs,
          launch.space ? launch.space->tolerance : std::nullopt,
          launch.space.has_value(),
          launch.usage.typical,
          launch.usage.mostly_follows_pause()};
}

Analyzer& TuningJob::analyzer() {
  if (program.analyzer) return *program.analyzer;
  const PhaseTimer timer(work.phases, &Phases::proof);
  const MeasurementContext& measurement = work.measurement;
  cl_device_id handle = measurement.device().handle;
  // Finding out costs three compiles, which a CPU driver does not repay, and may print in a host.
  if (!work.compiling_finds_errors)
    work.compiling_finds_errors = !measurement.shares_context() &&
                                  device().type != DeviceType::cpu &&
                                  compiling_finds_errors(measurement.context(), handle);
  return program.analyzer.emplace(measurement.context(), handle, *first().program, program.identity,
                                  *work.compiling_finds_errors);
}

bool TuningJob::rules_out(const Facts& facts) {
  if (analysis.decides(facts)) return analysis.rules_out(facts);
  const PhaseTimer timer(work.phases, &Phases::proof);
  // In the host's process a failed build would print the compiler's errors, so a build that is
  // expected to fail is not started. The facts then stay unknown, and nothing is stored.
  if (work.measurement.shares_context() && analyzer().looks_hopeless(first().kernel, facts))
    return false;
  analysis.add(work.measurement.during(Step::building, nullptr,
                                       [&] { return analyzer().analyze(first().kernel, facts); }));
  return analysis.rules_out(facts);
}

cl_program TuningJob::signature_program(Handle<cl_program>& owner) {
  if (owner) return owner.get();
  const PhaseTimer timer(work.phases, &Phases::build);
  const ProgramSpec spec = with_argument_info(lwstune::baseline_program(first()));
  const auto build = [&](const ProgramSpec& chosen) {
    return build_afresh(work.measurement.context(), work.measurement.device().handle, chosen);
  };
  owner = work.measurement.during(Step::building, nullptr, [&] {
    try {
      ProgramSpec emptied = spec;
      emptied.options += " -w";
      if (const auto code = first().space ? std::nullopt : analyzer().signatures()) {
        emptied.code = *code;
        return build(emptied);
      }
    } catch (const BuildError&) {
      // The whole source is slower to build, but is known to.
    }
    return build(spec);
  });
  return owner.get();
}

const std::vector<Elements>& TuningJob::types() {
  if (types_) return *types_;
  if (analysis.parameters.empty() && !first().arguments.empty()) {
    // Another space of the same source may have another reference.
    Handle<cl_program> own;
    analysis.parameters = parameters_of(
        make_kernel(signature_program(first().space ? own : program.signatures), first().kernel)
            .get());
  }
  std::optional<TypeNames>& names = program.type_names;
  if (!names)
    names.emplace(first().program->kind == CodeKind::source ? *first().program : ProgramSpec{},
                  program.identity.headers);
  std::vector<Elements> found;
  for (const Parameter& parameter : analysis.parameters)
    found.push_back(names->elements_of(parameter.type));
  for (Launch& launch : launches) {
    found.resize(std::max(found.size(), launch.arguments.size()));
    check_arguments(analysis.parameters, found, launch);
    // A tolerance is for floating-point numbers only.
    if (launch.space || launch.part_of) set_float_elements(launch, found);
  }
  return types_.emplace(std::move(found));
}

void admit(TuningJob& job, Result& result) {
  const Launch& launch = job.first();
  const auto kernel = make_kernel(job.baseline_program(), launch.kernel);
  // A kernel with parameters is not analysed: its author declared which variants are valid.
  if (launch.space) return;
  const auto required = info<std::array<size_t, 3>>(api.clGetKernelWorkGroupInfo, kernel.get(),
                                                    job.work.measurement.device().handle,
                                                    CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  if (required[0] != 0) throw SkipLaunch(Reason::required_size, Size(3, required.data()).text());

  const Facts facts = facts_to_rule_out(cover_of(launch.fit));
  result.trusted = !job.rules_out(facts);
  const bool was_trusted = job.request.earlier && job.request.earlier->trusted;
  if (result.trusted && !job.request.trust && !was_trusted) throw job.analysis.skip_reason(facts);
}

}  // namespace lwstune
