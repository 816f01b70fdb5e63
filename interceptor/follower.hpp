#pragma once

#include "core/plans.hpp"

namespace lwstune {

// Keeps a program's plans up to date with the store, from a thread of ours, while the host has it.
void follow_store(const std::shared_ptr<PlanBook>& book);

}  // namespace lwstune
