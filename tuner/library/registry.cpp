#include "tuner/library/registry.hpp"

#include <cmath>

#include "common/lower.hpp"
#include "common/opencl/origin.hpp"
#include "common/opencl/program_id.hpp"
#include "tuner/library/preamble.hpp"
#include "tuner/measure/prepared_launch.hpp"
#include "tuner/transform/variants.hpp"

namespace lwstune {
namespace {

constexpr uint32_t most_arguments = 1024;
constexpr size_t most_variants = 256;

Launch at_problem(Launch launch, const Size& problem) {
  if (!launch.space) fail<UsageError>("{} has no parameters", launch.kernel);
  launch.global = problem;
  return launch;
}

Launch launch_of(const KernelSpec& spec, Precision precision) {
  std::error_code no_folder;
  const std::string source = spec.source.substr(spec.source.starts_with("\xef\xbb\xbf") ? 3 : 0);
  ProgramSpec program{.code = preamble(precision, spec.tensors) + source,
                      .options = spec.options,
                      .directory = fs::current_path(no_folder)};
  program.headers = identify(program).files;
  Launch launch{.program = std::make_shared<const ProgramSpec>(program),
                .kernel = spec.function.empty() ? spec.name : spec.function,
                .global = spec.problem,
                .space = spec.space};
  for (const auto& [index, expression] : spec.local_memory) {
    if (!spec.space || index >= most_arguments)
      fail<UsageError>("local_memory needs a space, and an argument's index");
    launch.arguments.resize(index + 1);
    launch.arguments[index] = LocalArgument{{}, expression};
  }
  return launch;
}

}  // namespace

std::shared_ptr<RegisteredKernel> Registry::make_entry(Launch launch, const ProgramSpec& to_build,
                                                       const Terms& terms) {
  auto entry = std::make_shared<RegisteredKernel>();
  const Programs::Built& built = programs_.get(to_build);
  entry->owner = &state_;
  entry->terms = state_.feasible(terms);
  const KernelIds ids(*launch.program, identify(*launch.program), launch.space);
  entry->ids = ids.of(launch.kernel);
  entry->program = share(built.program.get());
  entry->launch = std::move(launch);
  entry->launch.fit = entry->terms.fit;
  entry->launch.candidates = terms.candidates;
  make_kernel(entry->program.get(), entry->launch.kernel);
  entry->program_plans =
      std::make_unique<ProgramPlans>(ProgramPlans::Scope{ids,
                                                         entry->config({}).terms,
                                                         entry->launch.kernel,
                                                         {state_.device.facts.id},
                                                         entry->launch.program->options});
  entry->plans = &entry->program_plans->of(entry->launch.kernel);
  return entry;
}

void Registry::add(const KernelSpec& spec) {
  const auto refuse_duplicate = [&] {
    if (entries_.contains(spec.name))
      fail<UsageError>("a kernel named '{}' is registered already", spec.name);
  };
  if (const std::shared_lock lock(mutex_); true) refuse_duplicate();
  const Launch launch =
      launch_of(spec, feasible(spec.precision.value_or(state_.options.precision), state_.info));
  for (const std::string& note :
       launch.space ? Variants(launch).check() : std::vector<std::string>{})
    state_.log(Severity::warning, spec.name + ": " + note);
  const std::shared_ptr<RegisteredKernel> entry =
      make_entry(launch, baseline_program(launch), spec.terms);
  read_stores(*entry);
  const std::lock_guard lock(mutex_);
  refuse_duplicate();
  entries_.emplace(spec.name, entry);
}

std::shared_ptr<RegisteredKernel> Registry::find(std::string_view name) const {
  const std::shared_lock lock(mutex_);
  const auto found = entries_.find(name);
  if (found == entries_.end()) fail<UsageError>("no kernel named '{}' is registered", name);
  return found->second;
}

std::vector<std::shared_ptr<RegisteredKernel>> Registry::all() const {
  const std::shared_lock lock(mutex_);
  std::vector<std::shared_ptr<RegisteredKernel>> found;
  for (const auto& [name, entry] : entries_) found.push_back(entry);
  return found;
}

void Registry::read_stores(RegisteredKernel& entry) {
  state_.attempt([&](const LayeredStore& stores) {
    entry.program_plans->read(stores, state_.settings_for(entry.terms));
  });
}

const Plan* Registry::learn(RegisteredKernel& entry, const Result& result) const {
  const Shape& shape = result.config.shape;
  const bool is_usable = state_.settings.can_use(result, shape.global, thread_stack_size());
  std::vector<GuardedDecision> guarded;
  state_.attempt([&](const LayeredStore& stores) {
    stores.each([&](const Store& store) {
      if (guarded.empty())
        guarded = entry.program_plans->read_guarded(store, result.device, result.config_id,
                                                    state_.settings);
    });
  });
  return entry.plans->put(
      {.key = {state_.tag, shape},
       .verdict = is_usable ? Verdict(result) : Verdict{Outcome::skipped, Reason::no_gain},
       .gain = static_cast<float>(result.comparison.gain()),
       .is_final = true,
       .guarded = guarded});
}

bool Registry::is_good_enough(const RegisteredKernel& entry, const Plan& plan) const {
  return plan.is_final || state_.settings_for(entry.terms).is_thorough_enough(plan.verdict);
}

std::optional<Values> Registry::parameters(RegisteredKernel& entry, const Size& problem) const {
  const Variants variants(at_problem(entry.launch, problem));
  std::vector<const Plan*> plans;
  entry.plans->for_each_stored([&](const Plan& plan) {
    if (plan.key.device == state_.tag && plan.verdict.candidate.variant) plans.push_back(&plan);
  });
  std::optional<Values> best;
  double least = HUGE_VAL;
  for (const Plan* plan : plans) {
    const Size& other = plan->key.shape.global;
    const bool is_usable =
        other == problem || (state_.settings.nearest && !plan->verdict.is_outdated());
    if (!is_usable || doublings_apart(other, problem) >= least) continue;
    const Values& values = plan->verdict.candidate.parameters();
    if (const auto index = variants.find(values);
        !index || !variants.is_valid(*index) || !is_good_enough(entry, *plan))
      continue;
    least = doublings_apart(other, problem);
    best = values;
  }
  return best;
}

std::shared_ptr<const BuiltVariant> Registry::variant(RegisteredKernel& entry,
                                                      const Size& problem) {
  std::unique_lock lock(entry.mutex);
  const uint32_t revision = entry.plans->revision();
  if (std::exchange(entry.variants_revision, revision) != revision) entry.variants.clear();
  if (const auto found = entry.variants.find(problem); found != entry.variants.end())
    return found->second;
  lock.unlock();

  Launch launch = at_problem(entry.launch, problem);
  const Variants variants(launch);
  const std::optional<Values> values = parameters(entry, problem);
  const Candidate candidate =
      variants.candidate(values ? *variants.find(*values) : variants.reference());

  // The variant gets its own entry as a kernel without parameters, so the caller can launch it too.
  const Lowered lowered = lower(launch.range(), candidate);
  launch.space.reset();
  launch.program = std::make_shared<const ProgramSpec>(lowered.program(*launch.program));
  for (uint32_t index = 0; index < launch.arguments.size(); ++index) {
    if (const std::optional<Bytes> size = lowered.local_memory(index))
      launch.arguments[index] = LocalArgument{*size};
  }
  const auto made = std::make_shared<const BuiltVariant>(
      BuiltVariant{candidate, make_entry(launch, *launch.program, {.level = Level::none})});

  lock.lock();
  if (entry.variants.size() >= most_variants) entry.variants.clear();
  if (entry.variants_revision == revision) entry.variants[problem] = made;
  return made;
}

}  // namespace lwstune
