// MNN's cache as it was imported, which an export patches: keys and digests cannot be made up.
#pragma once

#include "store/database/store.hpp"
#include "store/formats/mnn_cache.hpp"

namespace lwstune {

// The record with binaries, which are native code. Another one has the same cache without them.
constexpr std::string_view mnn_with_binaries = "cache with binaries";

std::optional<MnnCache> find_mnn_cache(const Store& store, const DeviceFacts& device,
                                       bool with_binaries);
// Adds it to the one that is stored, in place of entries with the same keys.
void put_mnn_cache(const Store& store, const DeviceFacts& device, MnnCache cache);

bool has_mnn_cache(const Store& store, const DeviceId& device);

}  // namespace lwstune
