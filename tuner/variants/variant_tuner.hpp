#pragma once

#include "tuner/measure/replay.hpp"
#include "tuner/request.hpp"

namespace lwstune {

// Searches a launch's space, checks and confirms the winner against the reference, and takes its
// binary. In the landscape and to the herald, variant N is the size N + 1 and the reference is
// NULL. Throws Obstacle as the engine's other steps do, leaving in `tuning` what it has.
void tune_variants(Workbench& bench, const Launch& launch, const Request& request,
                   const Herald& herald, const std::function<void()>& on_build, Tuning& tuning);

}  // namespace lwstune
