#include "tuner/library/programs.hpp"

#include "common/opencl/answers.hpp"
#include "common/opencl/build.hpp"
#include "common/opencl/program_id.hpp"
#include "common/stopwatch.hpp"
#include "store/database/prune.hpp"

namespace lwstune {

Handle<cl_program> Programs::from_binary(const std::set<ProgramId>& ids,
                                         const std::string& options) {
  Handle<cl_program> program;
  const auto load = [&](Binary& binary) {
    try {
      program = build(state_.context.get(), state_.device.handle,
                      {CodeKind::binary, std::move(binary.bytes), options});
    } catch (const Error&) {
      state_.log(Severity::warning, "the driver refused a stored binary, which will be replaced");
    }
    return static_cast<bool>(program);
  };
  state_.attempt([&](const LayeredStore& stores) {
    stores.offer_binaries(state_.device.facts.id, ids, load);
  });
  return program;
}

const Programs::Built& Programs::get(const ProgramSpec& spec, const ProgramId& old_id) {
  const Identity identity = identify(spec);
  std::unique_lock table_lock(mutex_);
  Slot& slot = slots_[identity.id];
  table_lock.unlock();

  const std::lock_guard lock(slot.mutex);
  Built& built = slot.built;
  if (built.program) return built;
  built.id = identity.id;
  const bool is_storable = state_.options.binaries && identity.can_be_stored();
  if (is_storable) built.program = from_binary({identity.id, old_id}, spec.options);
  if (built.program) {
    state_.count(&Activity::built_from_binary);
    return built;
  }
  built.program = timed(built.build_time, [&] {
    return build_afresh(state_.context.get(), state_.device.handle, spec);
  });
  // A header may have been saved while the compiler ran.
  built.is_unstored = is_storable && identify(spec).id == identity.id;
  state_.count(&Activity::built_from_source);
  // A CPU driver adds code for each local work size that runs, so its binary is stored at flush.
  if (state_.device.facts.type != DeviceType::cpu) store_binary(built);
  return built;
}

cl_program Programs::find(const ProgramId& id) {
  const std::lock_guard table_lock(mutex_);
  const auto found = slots_.find(id);
  if (found == slots_.end()) return nullptr;
  const std::lock_guard lock(found->second.mutex);
  return found->second.built.program.get();
}

void Programs::store_binary(Built& built) {
  if (!std::exchange(built.is_unstored, false)) return;
  try {
    const Binary binary = binary_of(built.program.get(), state_.device.handle, built.build_time);
    state_.use([&](const LayeredStore& stores) {
      stores.top().put(state_.device.facts.id, built.id, binary);
      prune_to(stores.top(), state_.settings.store_limit);
    });
  } catch (const Error& error) {
    state_.log(Severity::warning, error.what());
  }
}

void Programs::store_binaries() {
  const std::lock_guard table_lock(mutex_);
  for (auto& [id, slot] : slots_) {
    const std::lock_guard lock(slot.mutex);
    store_binary(slot.built);
  }
}

}  // namespace lwstune
