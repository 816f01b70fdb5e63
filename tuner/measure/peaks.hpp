#pragma once

#include "runtime/devices.hpp"

namespace lwstune {

// The best of several runs of a large copy, and of chains of multiply-adds. Nothing without a
// timer.
std::optional<Peaks> measure_peaks(const Device& device);

}  // namespace lwstune
