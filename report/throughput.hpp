#pragma once

#include "core/device.hpp"
#include "core/result.hpp"

namespace lwstune {

// What a result's best launch does in a second; zero where its workload does not say.
Peaks achieved(const Result& result);
std::string peaks_text(const Peaks& peaks);

// What `bench` prints of one device.
std::string bench_text(const DeviceFacts& device, std::vector<Result> results,
                       const std::optional<Peaks>& peaks);

}  // namespace lwstune
