#pragma once

#include "interceptor/apply/program_plans.hpp"

namespace lwstune {

// Reloads `plans` from a background thread whenever the store changes, for as long as they exist.
void watch_store(const std::shared_ptr<ProgramPlans>& plans);

// Does so now, in this thread.
void read_stores_now() noexcept;

}  // namespace lwstune
