#include "tuner/library/registry.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/lower.hpp"
#include "common/opencl/origin.hpp"
#include "common/opencl/program_id.hpp"
#include "store/formats/workload_file.hpp"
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

Launch launch_of(const KernelSpec& spec, const Words& words) {
  std::error_code no_folder;
  Launch launch{.program = std::make_shared<const ProgramSpec>(ProgramSpec{
                    .code = spec.source.substr(spec.source.starts_with("\xef\xbb\xbf") ? 3 : 0),
                    .options = spec.options,
                    .directory = fs::current_path(no_folder)}),
                .kernel = spec.function.empty() ? spec.name : spec.function,
                .global = spec.problem,
                .space = spec.space,
                .words = words};
  for (const auto& [name, list] : words) {
    if (!spec.space) fail<UsageError>("words need a space");
    std::vector<int64_t> indices(list.size());
    std::iota(indices.begin(), indices.end(), 0);
    launch.space->parameters.push_back({name, indices});
  }
  for (const auto& [index, expression] : spec.local_memory) {
    if (!spec.space || index >= most_arguments)
      fail<UsageError>("local_memory needs a space, and an argument's index");
    launch.arguments.resize(index + 1);
    launch.arguments[index] = LocalArgument{{}, expression};
  }
  return launch;
}

bool uses_preamble(const ProgramSpec& program, const Identity& identity) {
  const auto uses = [](std::string_view text) { return contains(text, "LWS_"); };
  return uses(program.code) || uses(program.options) || !identity.unpinned.empty() ||
         std::ranges::any_of(identity.headers, [&](const auto& header) {
           return std::ranges::any_of(header.second, uses);
         });
}

}  // namespace

std::shared_ptr<RegisteredKernel> Registry::make_entry(Launch launch, const ProgramSpec& to_build,
                                                       const Terms& terms,
                                                       const std::string& unused_preamble) {
  // Stores of format 1 know each program with the preamble.
  const auto old_id = [&](ProgramSpec program) {
    program.code = unused_preamble + *program.code;
    return identify(program).old_id;
  };
  auto entry = std::make_shared<RegisteredKernel>();
  const Programs::Built& built = programs_.get(to_build, old_id(to_build));
  entry->unused_preamble = unused_preamble;
  entry->owner = &state_;
  entry->terms = state_.feasible(terms);
  KernelIds ids(*launch.program, identify(*launch.program), parameter_macros(launch));
  ids.set_old_program(old_id(*launch.program));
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

void Registry::add(const KernelSpec& spec, const Words& words) {
  Launch launch = launch_of(spec, words);
  ProgramSpec program = *launch.program;
  const Precision precision =
      feasible(spec.precision.value_or(state_.options.precision), state_.info);
  std::string macros = preamble(precision, spec.tensors);
  // Without it, the kernel is the same as in a workload file or under the interceptor.
  const Identity identity = identify(program);
  if (precision == Precision::fp16 || !spec.tensors.empty() || uses_preamble(program, identity))
    program.code = std::exchange(macros, {}) + *program.code;
  program.headers = identity.files;
  launch.program = std::make_shared<const ProgramSpec>(program);
  add(spec.name, launch, spec.terms, macros);
}

void Registry::add_file(const std::string& path) {
  std::set<std::string> added;
  for (Launch& launch : read_workload(path)) {
    if (launch.only_for &&
        (launch.only_for == DeviceType::cpu) != (state_.device.facts.type == DeviceType::cpu))
      continue;
    if (!added.insert(launch.kernel).second) continue;
    // The caller gives all arguments but local memory that has a formula.
    for (Argument& argument : launch.arguments) {
      if (const auto* local = std::get_if<LocalArgument>(&argument);
          local == nullptr || local->expression.empty())
        argument = NullArgument{};
    }
    Launch own{.program = launch.program,
               .kernel = launch.kernel,
               .global = launch.global,
               .arguments = launch.arguments,
               .space = launch.space,
               .words = launch.words};
    add(launch.kernel, own, {launch.fit, launch.candidates}, {});
  }
}

void Registry::add(const std::string& name, const Launch& launch, const Terms& terms,
                   const std::string& unused_preamble) {
  const auto refuse_duplicate = [&] {
    if (entries_.contains(name))
      fail<UsageError>("a kernel named '{}' is registered already", name);
  };
  if (const std::shared_lock lock(mutex_); true) refuse_duplicate();
  for (const std::string& note :
       launch.space ? Variants(launch).check() : std::vector<std::string>{})
    state_.log(Severity::warning, fmt::format("{}: {}", name, note));
  const std::shared_ptr<RegisteredKernel> entry =
      make_entry(launch, baseline_program(launch), terms, unused_preamble);
  read_stores(*entry);
  const std::lock_guard lock(mutex_);
  refuse_duplicate();
  entries_.emplace(name, entry);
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
  launch.words.clear();
  launch.program = std::make_shared<const ProgramSpec>(lowered.program(*launch.program));
  for (uint32_t index = 0; index < launch.arguments.size(); ++index) {
    if (const std::optional<Bytes> size = lowered.local_memory(index))
      launch.arguments[index] = LocalArgument{*size};
  }
  const auto made = std::make_shared<const BuiltVariant>(BuiltVariant{
      candidate,
      make_entry(launch, *launch.program, {.level = Level::none}, entry.unused_preamble)});

  lock.lock();
  if (entry.variants.size() >= most_variants) entry.variants.clear();
  if (entry.variants_revision == revision) entry.variants[problem] = made;
  return made;
}

}  // namespace lwstune
