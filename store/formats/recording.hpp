#pragma once

#include <string>
#include <vector>

#include "common/device.hpp"
#include "common/files.hpp"
#include "common/landscape.hpp"

namespace lwstune {

struct RecordedLaunch {
  std::string kernel;
  Shape shape;
  Landscape landscape;
};

// Timings recorded on one device, as `lwstune replay` reads them; docs/search.md has the format.
struct RecordedTimings {
  DeviceFacts device;
  std::vector<RecordedLaunch> launches;
};

RecordedTimings read_recording(const fs::path& file);
std::string format_recording(const RecordedTimings& recording);

}  // namespace lwstune
