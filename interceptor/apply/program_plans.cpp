#include "interceptor/apply/program_plans.hpp"

#include "common/opencl/origin.hpp"
#include "common/state_mutex.hpp"
#include "interceptor/apply/copy_program.hpp"
#include "store/database/records.hpp"

namespace lwstune {

Plans& ProgramPlans::of(std::string_view kernel) {
  const std::lock_guard lock(state_mutex());
  const auto found = kernels_.find(kernel);
  return found != kernels_.end() ? found->second : kernels_[std::string(kernel)];
}

GuardedDecision ProgramPlans::decision_of(const Result& result, const Store& store) {
  if (!result.guards.needs_copy) return {result.guards, result};
  const std::pair key{result.device, result.candidate_program};
  if (const std::lock_guard lock(state_mutex()); copies_.contains(key))
    return {result.guards, result, copies_[key]};
  Binary binary;
  try {
    binary = store.binary(result.device, result.candidate_program).value_or(Binary{});
  } catch (const DamageError&) {
    // The first launch that wants the copy reports it.
  }
  const auto copy = std::make_shared<CopyProgram>(std::move(binary), scope_.options, result);
  const std::lock_guard lock(state_mutex());
  return {result.guards, result, copies_.try_emplace(key, copy).first->second};
}

Duration ProgramPlans::copy_build_time() const {
  const std::lock_guard lock(state_mutex());
  Duration longest{};
  for (const auto& [key, copy] : copies_) longest = std::max(longest, copy->build_time());
  return longest;
}

std::vector<GuardedDecision> ProgramPlans::read_guarded(const Store& store, const DeviceId& device,
                                                        const ConfigId& config,
                                                        const Settings& settings) {
  std::vector<GuardedDecision> guarded;
  for (const Result& result : store.guarded_results(device, config)) {
    const bool is_coherent =
        result.guards.needs_copy == (result.candidate.specialization != nullptr);
    if (!is_coherent || !settings.can_use(result, result.config.shape.global, thread_stack_size()))
      continue;
    guarded.insert(result.guards.needs_copy ? guarded.begin() : guarded.end(),
                   decision_of(result, store));
  }
  return guarded;
}

void ProgramPlans::read(const LayeredStore& stores, const Settings& settings) {
  const uint32_t reading = Plans::new_reading();
  const Bytes stack = thread_stack_size();
  const std::vector<KernelId> kernels = scope_.ids.all(scope_.kernel);
  std::vector<std::string> codes{scope_.ids.program().text};
  for (const KernelId& id : kernels) codes.push_back(id.text);
  const auto is_wanted = [&](std::string_view kernel) {
    return scope_.kernel.empty() || kernel == scope_.kernel;
  };
  stores.each([&](const Store& store) {
    // A decision is put once the results with guards that follow it have been seen.
    Plans* plans = nullptr;
    Decision decision;
    const auto put = [&] {
      if (plans != nullptr) std::exchange(plans, nullptr)->put(decision, reading);
    };
    store.visit_choices(
        kernels, {scope_.ids.program(), scope_.ids.old_program()}, scope_.terms,
        [&](const Choice& choice) {
          const Verdict& verdict = choice.verdict;
          const LaunchKey key{device_tag(choice.device), choice.shape};
          if (!choice.guards.empty()) {
            if (plans != nullptr && decision.key == key && decision.guarded.empty())
              decision.guarded = read_guarded(store, {std::string(choice.device)},
                                              {std::string(choice.config_id)}, settings);
            return;
          }
          put();
          const bool is_rule = !choice.span_start.is_null();
          if (!is_wanted(choice.kernel) || verdict.candidate.specialization ||
              !settings.can_use(verdict, choice.shape.global, stack) ||
              (is_rule && settings.no_predict))
            return;
          plans = &of(choice.kernel);
          decision = {
              .key = key,
              .verdict = verdict,
              .gain = verdict.outcome == Outcome::tuned ? static_cast<float>(choice.gain) : 1,
              .is_predicted = is_rule,
              .is_final = settings.accepts(verdict, choice.kernel) && !settings.retune,
              .span_start = choice.span_start};
        });
    put();
    for (const DeviceId& device : scope_.devices) {
      for (const std::string& code : codes) {
        for (auto& [kernel, analysis] : analyses_of(store, device, code)) {
          if (is_wanted(kernel))
            of(kernel).set_analysis(device_tag(device.text), std::move(analysis));
        }
      }
    }
  });
}

}  // namespace lwstune
