#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/program.hpp"
#include "core/result.hpp"
#include "core/units.hpp"

namespace lwstune {

// How the interceptor gets into a program.
enum class Door : uint8_t { automatic, layer, shim };
constexpr std::array<std::string_view, 3> names(Door /*tag*/) {
  return {"auto", "layer", "shim"};
}

// What the interceptor does there.
enum class Mode : uint8_t {
  off,
  run,              // Applies the store.
  tune,             // Times and captures launches as the host makes them.
  capture,          // Applies the store as it changes, and captures what it lacks.
  profile,          // Applies the store and traces every launch.
  profile_untuned,  // Traces every launch as the host makes it.
};
constexpr std::array<std::string_view, 6> names(Mode /*tag*/) {
  return {"off", "run", "tune", "capture", "profile", "profile-untuned"};
}

// Defaults, flags, variables and help all come from the table in settings.cpp.
struct Settings {
  std::string store;
  std::string shipped_store;
  std::string device;
  Level level{};
  Duration budget{};
  uint64_t seed{};
  bool trust{};
  bool retune{};
  bool no_binaries{};
  bool no_split{};
  bool nearest{};
  std::string keep;
  Bytes capture_limit;
  uint64_t shape_limit{};
  uint64_t scalar_sets{};
  Duration candidate_timeout{};
  Bytes store_limit;
  Door door{};
  std::string lock_folder;
  bool wants_calm = false;  // The service's own: a busy device leaves a launch pending.

  // Whether a pass with these settings has nothing to add to a verdict, short of `retune`.
  bool accepts(const Verdict& verdict) const;

  // The defaults, under LWSTUNE_* variables, under `overrides`. Throws UsageError for a bad value.
  static Settings from_environment(const Variables& overrides = {});
};

struct Setting {
  std::string_view name;         // The flag without its dashes.
  std::string_view placeholder;  // Empty for a switch.
  std::string_view fallback;
  std::string_view help;
  void (*assign)(Settings&, std::string_view text);

  std::string variable() const;
};

std::span<const Setting> settings_table();

// The value of an environment variable; empty when it is not set.
std::string variable(const char* name);

}  // namespace lwstune
