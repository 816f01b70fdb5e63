#include "tuner/library/registry.hpp"

#include <cmath>

#include "runtime/origin.hpp"
#include "runtime/program_id.hpp"
#include "store/records.hpp"
#include "tuner/library/preamble.hpp"
#include "tuner/measure/stage.hpp"
#include "tuner/variants/variants.hpp"

namespace lwstune {
namespace {

constexpr uint32_t most_arguments = 1024;
constexpr size_t most_tiled = 256;

Launch at_problem(Launch launch, const Size& problem) {
  if (!launch.space) fail<UsageError>("{} has no parameters", launch.kernel);
  launch.global = problem;
  return launch;
}

Launch launch_of(const KernelSpec& spec, Precision precision) {
  std::error_code no_folder;
  const std::string source = spec.source.substr(spec.source.starts_with("\xef\xbb\xbf") ? 3 : 0);
  const ProgramSpec program{.code = preamble(precision, spec.tensors) + source,
                            .options = spec.options,
                            .directory = fs::current_path(no_folder)};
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

std::shared_ptr<Entry> Registry::make_entry(Launch launch, const ProgramSpec& to_build,
                                            const Terms& terms) {
  auto entry = std::make_shared<Entry>();
  const Programs::Built& built = programs_.get(to_build);
  entry->owner = &cache_;
  entry->terms = cache_.feasible(terms);
  entry->program_id = launch.space ? identify(*launch.program).id : built.id;
  entry->program = share(built.program.get());
  entry->launch = std::move(launch);
  entry->launch.fit = entry->terms.fit;
  entry->launch.candidates = terms.candidates;
  make_kernel(entry->program.get(), entry->launch.kernel);
  return entry;
}

void Registry::add(const KernelSpec& spec) {
  const auto refuse_twin = [&] {
    if (entries_.contains(spec.name))
      fail<UsageError>("a kernel named '{}' is registered already", spec.name);
  };
  if (const std::shared_lock lock(mutex_); true) refuse_twin();
  const Launch launch =
      launch_of(spec, feasible(spec.precision.value_or(cache_.options.precision), cache_.info));
  const std::shared_ptr<Entry> entry = make_entry(launch, *reference_program(launch), spec.terms);
  read_stores(*entry);
  const std::lock_guard lock(mutex_);
  refuse_twin();
  entries_.emplace(spec.name, entry);
}

std::shared_ptr<Entry> Registry::find(std::string_view name) const {
  const std::shared_lock lock(mutex_);
  const auto found = entries_.find(name);
  if (found == entries_.end()) fail<UsageError>("no kernel named '{}' is registered", name);
  return found->second;
}

std::vector<std::shared_ptr<Entry>> Registry::all() const {
  const std::shared_lock lock(mutex_);
  std::vector<std::shared_ptr<Entry>> found;
  for (const auto& [name, entry] : entries_) found.push_back(entry);
  return found;
}

void Registry::read_stores(Entry& entry) {
  const DeviceId& device = cache_.device.facts.id;
  std::vector<Result> results;
  std::optional<Clearance> clearance;
  cache_.attempt([&](const StoreStack& stores) {
    for (const Store& store : stores.stores()) {
      // The top store's come last, and so stay.
      const std::vector<Result> own = store.results_of_program(entry.program_id);
      results.insert(results.begin(), own.begin(), own.end());
      if (!clearance)
        clearance = find_clearance(store, device, entry.program_id, entry.launch.kernel);
    }
  });
  const Settings settings = cache_.settings_for(entry.terms);
  const Config own = entry.config({});
  for (const Result& result : results) {
    if (result.device == device && result.config.kernel == own.kernel &&
        result.config.terms == own.terms && settings.accepts(result))
      learn(entry, result);
  }
  const std::lock_guard lock(entry.mutex);
  if (clearance) entry.plans.clearances[0] = *clearance;
}

const Plan* Registry::learn(Entry& entry, const Result& result) const {
  Plan plan{.key = {0, result.config.shape},
            .local = result.local,
            .verdict = result,
            .gain = static_cast<float>(result.comparison.gain())};
  // A size that fitted a larger stack than ours may overflow a CPU driver's thread.
  const bool is_usable = result.stack <= thread_stack_size() && result.is_coherent() &&
                         !(result.split && cache_.settings.no_split);
  if (!is_usable) plan.verdict = {Outcome::skipped, Reason::no_gain};
  const std::lock_guard lock(entry.mutex);
  if (result.variant && is_usable) {
    entry.winners[result.config.shape.global] = result.variant->values;
    entry.tiled.clear();
  }
  plan.reading = ++entry.readings;
  return entry.plans.put(plan);
}

std::optional<Values> Registry::parameters(Entry& entry, const Size& problem) const {
  const Variants variants(at_problem(entry.launch, problem));
  std::optional<Values> best;
  double least = HUGE_VAL;
  const std::lock_guard lock(entry.mutex);
  for (const auto& [other, values] : entry.winners) {
    const double distance = doublings_apart(other, problem);
    if (distance >= least || (other != problem && !cache_.settings.nearest)) continue;
    if (const auto index = variants.find(values); !index || !variants.is_valid(*index)) continue;
    least = distance;
    best = values;
  }
  return best;
}

std::shared_ptr<const Tiled> Registry::tiled(Entry& entry, const Size& problem) {
  std::unique_lock lock(entry.mutex);
  if (const auto found = entry.tiled.find(problem); found != entry.tiled.end())
    return found->second;
  const uint32_t reading = entry.readings;
  lock.unlock();

  const Variants variants(at_problem(entry.launch, problem));
  const std::optional<Values> values = parameters(entry, problem);
  const Variants::Index index = values ? *variants.find(*values) : variants.reference();
  const Launch launch = variants.launch(index);
  const auto made = std::make_shared<const Tiled>(Tiled{
      variants.values(index), launch, make_entry(launch, *launch.program, {.level = Level::none})});
  lock.lock();
  if (entry.tiled.size() >= most_tiled) entry.tiled.clear();
  if (entry.readings == reading) entry.tiled[problem] = made;
  return made;
}

}  // namespace lwstune
