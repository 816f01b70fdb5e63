#pragma once

#include <functional>
#include <optional>

#include "common/files.hpp"
#include "common/id.hpp"

namespace lwstune {

// Waits until no other lwstune process is timing on the device, and locks it for as long as the
// descriptor lives. Returns nothing if `keep_waiting` returns false first.
std::optional<Descriptor> lock_device(const fs::path& lock_folder, const DeviceId& device,
                                      const std::function<bool()>& keep_waiting);

}  // namespace lwstune
