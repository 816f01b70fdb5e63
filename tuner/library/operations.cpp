#include "tuner/library/operations.hpp"

#include "store/database/records.hpp"

namespace lwstune {
namespace {

constexpr size_t most_launches = 64;

// The launches of an operation, from one snapshot that has all their arguments and then the
// outputs.
std::vector<Launch> launches_of(const Operation::State& operation, Launch all) {
  const auto memory_of = [&](const Argument& argument) -> Memory& {
    return all.memory[std::get<MemoryArgument>(argument).index];
  };
  for (size_t index = 0; index < all.memory.size(); ++index) {
    all.memory[index].name = std::to_string(index);
    all.memory[index].is_scratch = !operation.outputs.empty();
  }
  for (const Argument& output : std::span(all.arguments).last(operation.outputs.size()))
    memory_of(output).is_scratch = false;

  std::vector<Launch> launches;
  auto next = all.arguments.begin();
  for (const auto& [alternative, kernel, state, range] : operation.steps) {
    Launch& launch = launches.emplace_back(state->entry->launch);
    std::tie(launch.global, launch.baseline, launch.offset) =
        std::tie(range.global, range.local, range.offset);
    launch.part_of = {operation.name, alternative, operation.tolerance};
    launch.arguments.assign(next, next + std::ssize(state->arguments));
    next += std::ssize(state->arguments);
    for (Argument& argument : launch.arguments) {
      auto* const part = std::get_if<MemoryArgument>(&argument);
      if (part == nullptr) continue;
      const Memory& memory = memory_of(argument);
      part->index = static_cast<size_t>(
          std::ranges::find(launch.memory, memory.name, &Memory::name) - launch.memory.begin());
      if (part->index == launch.memory.size()) launch.memory.push_back(memory);
    }
  }
  return launches;
}

}  // namespace

Operation::Operation(std::string name, std::optional<Space::Tolerance> tolerance)
    : state_(new State{std::move(name), tolerance}) {}
Operation::Operation(Operation&& other) noexcept = default;
Operation& Operation::operator=(Operation&& other) noexcept = default;
Operation::~Operation() = default;

Operation::State& Operation::state() const {
  if (!state_) fail<UsageError>("the operation has been moved from");
  return *state_;
}

Operation& Operation::offer(const std::string& alternative, const Kernel& kernel,
                            const Range& range) {
  if (state().steps.size() == most_launches)
    fail<UsageError>("an operation has at most {} launches", most_launches);
  std::unique_ptr<Kernel::State> own = copy_for_later(kernel.state(), range);
  const Kernel::State* kept = own.get();
  state().steps.push_back({alternative, Kernel(std::move(own)), kept, range});
  state().chosen.reset();
  state().schedule = {};
  return *this;
}

Operation& Operation::output(Ref<cl_mem> memory) {
  if (memory == nullptr) fail<UsageError>("an output cannot be null");
  state().outputs.push_back(memory);
  return *this;
}

std::optional<Ranking> Operations::compare(LaunchCall call, const Operation::State& operation,
                                           const std::vector<Result>& results,
                                           const std::string& key) {
  std::vector<LiveArgument> arguments;
  for (const auto& step : operation.steps)
    arguments.insert(arguments.end(), step.state->arguments.begin(), step.state->arguments.end());
  arguments.insert(arguments.end(), operation.outputs.begin(), operation.outputs.end());
  const std::optional<Launch> copied =
      resolver_.copy_now(call, operation.steps.front().state->entry->launch, arguments);
  return copied ? searches_.choose(launches_of(operation, *copied), results, key) : std::nullopt;
}

const std::string& Operations::choose(cl_command_queue queue, const std::vector<cl_event>& waits,
                                      Operation::State& operation) {
  if (operation.chosen) return *operation.chosen;
  if (operation.steps.empty()) fail<UsageError>("{} has no alternatives", operation.name);
  const std::string& first = operation.steps.front().alternative;
  if (!operation.schedule.claim()) return first;

  const DeviceId& device = state_.device.facts.id;
  std::vector<Result> results;
  std::vector<std::pair<std::string, ConfigId>> launches;
  for (const auto& step : operation.steps) {
    if (step.state->entry->owner != &state_)
      fail<UsageError>("{} belongs to another tuner", step.state->entry->launch.kernel);
    results.push_back(Result::pending(device, step.state->entry->config(step.call(queue).shape())));
    launches.emplace_back(step.alternative, results.back().config_id);
  }
  const std::string key = ranking_key(operation.name, launches);
  std::optional<Ranking> ranking;
  state_.attempt([&](const LayeredStore& stores) {
    ranking = stores.first([&](const Store& store) { return find_ranking(store, device, key); });
  });
  if (ranking && std::ranges::count(operation.steps, ranking->chosen(),
                                    &Operation::State::Step::alternative) == 0)
    ranking.reset();

  if ((!ranking || !state_.settings_for({}).accepts(*ranking)) && searches_.may_search({}) &&
      !state_.options.use_service) {
    LaunchCall call = operation.steps.front().call(queue);
    std::tie(call.wait_count, call.waits) =
        std::pair(static_cast<cl_uint>(waits.size()), waits.empty() ? nullptr : waits.data());
    try {
      const std::optional<Ranking> found = compare(call, operation, results, key);
      if (!found && operation.schedule.retry_later()) return first;
      if (found) ranking = found;
    } catch (const SkipLaunch& skip) {
      // It may be a warm-up, with real input soon to come.
      if (skip.reason == Reason::nothing_changed && operation.schedule.retry_later()) return first;
      state_.log(Severity::warning,
                 fmt::format("{}: {}: {}", operation.name, name_of(skip.reason), skip.what()));
    }
  }
  return operation.chosen.emplace(ranking ? ranking->chosen() : first);
}

}  // namespace lwstune
