#pragma once

#include <type_traits>

#include "common/opencl/opencl.hpp"

namespace lwstune {

// A hook calls the driver through `api`, does its own work inside `attempt`, and returns what the
// driver returned. Each file installs the hooks for one kind of object.

using Table = cl_icd_dispatch;

// Installs a hook, unless the loader lacks the function.
template <class Function>
void hook(Function& slot, std::type_identity_t<Function> replacement) {
  if (slot != nullptr) slot = replacement;
}

void hook_commands(Table& table);
void hook_programs(Table& table);
void hook_builds(Table& table);
void hook_cached_programs(Table& table);
void hook_kernels(Table& table);
void hook_split_events(Table& table);
void hook_callbacks(Table& table);
void hook_queues(Table& table);
void hook_launch(Table& table);
// Comes first, since its hooks call the driver and no earlier hook.
void hook_extensions(Table& table);
// Records kernel arguments, for captures and guards.
void hook_arguments(Table& table);
// Collects finished launches when the host waits. Installed only while timing.
void hook_waits(Table& table);

// Times the host's reads, writes, copies and maps. Installed only for a pass or a profile.
void hook_transfers(Table& table);

}  // namespace lwstune
