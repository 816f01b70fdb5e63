#include "common/id.hpp"

#include <fmt/core.h>

// Inlined, so that a host's own xxHash can never be bound in its place.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace lwstune {

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

Hasher& Hasher::add(std::string_view field) {
  digests_ += digest(field);
  return *this;
}

}  // namespace lwstune
