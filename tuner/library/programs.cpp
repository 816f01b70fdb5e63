#include "tuner/library/programs.hpp"

#include "runtime/answers.hpp"
#include "runtime/build.hpp"
#include "runtime/program_id.hpp"
#include "store/prune.hpp"
#include "tuner/stopwatch.hpp"

namespace lwstune {

Handle<cl_program> Programs::from_binary(const ProgramId& id, const std::string& options) {
  std::optional<Binary> binary;
  cache_.attempt([&](const StoreStack& stores) {
    binary =
        stores.first([&](const Store& store) { return store.binary(cache_.device.facts.id, id); });
  });
  if (!binary) return {};
  try {
    return build(cache_.context.get(), cache_.device.handle,
                 {CodeKind::binary, std::move(binary->bytes), options});
  } catch (const Error&) {
    cache_.log(Severity::warning, "the driver refused a stored binary, which will be replaced");
    return {};
  }
}

const Programs::Built& Programs::get(const ProgramSpec& spec) {
  const Identity identity = identify(spec);
  std::unique_lock table_lock(mutex_);
  Slot& slot = slots_[identity.id];
  table_lock.unlock();

  const std::lock_guard lock(slot.mutex);
  Built& built = slot.built;
  if (built.program) return built;
  built.id = identity.id;
  const bool is_storable = cache_.options.binaries && identity.can_be_stored();
  if (is_storable) built.program = from_binary(built.id, spec.options);
  if (built.program) {
    cache_.count(&Activity::built_from_binary);
    return built;
  }
  built.program = timed(built.build_time, [&] {
    return build_afresh(cache_.context.get(), cache_.device.handle, spec);
  });
  built.is_unstored = is_storable;
  cache_.count(&Activity::built_from_source);
  // A CPU driver adds code for each size that has run, so its binary is taken last.
  if (cache_.device.facts.type != DeviceType::cpu) store_binary(built);
  return built;
}

void Programs::store_binary(Built& built) {
  if (!std::exchange(built.is_unstored, false)) return;
  try {
    const Binary binary = binary_of(built.program.get(), cache_.device.handle, built.build_time);
    cache_.use([&](const StoreStack& stores) {
      stores.top().put(cache_.device.facts.id, built.id, binary);
      hold_to(stores.top(), cache_.settings.store_limit);
    });
  } catch (const Error& error) {
    cache_.log(Severity::warning, error.what());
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
