#pragma once

#include "common/opencl/devices.hpp"

namespace lwstune {

// Measures the device's peak memory bandwidth and arithmetic rate, as the best of several runs of a
// large copy and of chains of multiply-adds. Returns nothing if launches cannot be timed.
std::optional<Peaks> measure_peaks(const Device& device);

}  // namespace lwstune
