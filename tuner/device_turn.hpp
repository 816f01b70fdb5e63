#pragma once

#include <optional>

#include <functional>

#include "core/files.hpp"
#include "core/id.hpp"

namespace lwstune {

// Waits until no other lwstune process is timing on the device, and keeps them off it for as long
// as the descriptor lives. Nothing if `keep_waiting` says no first.
std::optional<Descriptor> take_turn(const fs::path& lock_folder, const DeviceId& device,
                                    const std::function<bool()>& keep_waiting);

}  // namespace lwstune
