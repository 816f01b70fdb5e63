#include "common/id.hpp"

#include <fmt/core.h>

// Inlined, so that a host's own xxHash can never be bound in its place.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace lwstune {
namespace {

std::string text_of(const XXH128_hash_t& hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

std::string digest(std::string_view bytes) {
  return text_of(XXH3_128bits(bytes.data(), bytes.size()));
}

std::string digest_parts(const std::function<std::string_view()>& next_part) {
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  for (std::string_view part; !(part = next_part()).empty();)
    XXH3_128bits_update(&state, part.data(), part.size());
  return text_of(XXH3_128bits_digest(&state));
}

Hasher& Hasher::add(std::string_view field) {
  digests_ += digest(field);
  return *this;
}

}  // namespace lwstune
