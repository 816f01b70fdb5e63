#include "interceptor/apply/program_plans.hpp"

#include "common/opencl/origin.hpp"
#include "common/state_mutex.hpp"
#include "store/database/records.hpp"

namespace lwstune {

Plans& ProgramPlans::of(std::string_view kernel) {
  const std::lock_guard lock(state_mutex());
  const auto found = kernels_.find(kernel);
  return found != kernels_.end() ? found->second : kernels_[std::string(kernel)];
}

void ProgramPlans::read(const LayeredStore& stores, const Settings& settings) {
  const uint32_t reading = Plans::new_reading();
  const Bytes stack = thread_stack_size();
  const auto is_wanted = [&](std::string_view kernel) {
    return scope_.kernel.empty() || kernel == scope_.kernel;
  };
  const auto add = [&](const Choice& choice) {
    const Verdict& verdict = choice.verdict;
    if (!is_wanted(choice.kernel) || !settings.can_use(verdict, choice.shape.global, stack)) return;
    of(choice.kernel)
        .put({.key = {device_tag(choice.device), choice.shape},
              .verdict = verdict,
              .gain = verdict.outcome == Outcome::tuned ? static_cast<float>(choice.gain) : 1,
              .is_final = settings.accepts(verdict) && !settings.retune},
             reading);
  };
  stores.each([&](const Store& store) {
    store.visit_choices(scope_.program, scope_.terms, add);
    for (const DeviceId& device : scope_.devices) {
      for (auto& [kernel, analysis] : analyses_of(store, device, scope_.program)) {
        if (is_wanted(kernel))
          of(kernel).set_analysis(device_tag(device.text), std::move(analysis));
      }
    }
  });
}

}  // namespace lwstune
