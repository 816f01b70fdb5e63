#pragma once

#include "common/device.hpp"
#include "common/result.hpp"

namespace lwstune {

// Bytes and FLOPs per second of a result's best launch; zero if the workload gives no counts.
Peaks achieved(const Result& result);
std::string peaks_text(const Peaks& peaks);

// What `bench` prints of one device.
std::string bench_text(const DeviceFacts& device, std::vector<Result> results,
                       const std::optional<Peaks>& peaks);

}  // namespace lwstune
