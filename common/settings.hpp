#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "common/program.hpp"
#include "common/ranking.hpp"
#include "common/result.hpp"
#include "common/units.hpp"

namespace lwstune {

// How the interceptor is loaded into a host: as an OpenCL layer, or as a shim for the ICD loader.
enum class InjectionMethod : uint8_t { automatic, layer, shim };
constexpr std::array<std::string_view, 3> names(InjectionMethod /*tag*/) {
  return {"auto", "layer", "shim"};
}

// What the interceptor does in the host.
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
  std::set<std::string, std::less<>> trusted_kernels;
  std::string kernel;
  bool specialize{};
  bool no_specialize{};
  bool no_predict{};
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
  InjectionMethod injection{};
  std::string lock_folder;
  bool needs_idle_device = false;  // Set by the service: a busy device leaves a launch pending.
  double duty = 1;                 // The share of the time in which a worker may work.

  bool trusts(std::string_view name) const { return trust || trusted_kernels.contains(name); }
  // Whether --kernel lets a pass tune this one.
  bool chooses(std::string_view name) const;

  // Whether these settings would keep a stored verdict rather than tune again, `retune` aside.
  bool accepts(const Verdict& verdict, std::string_view name = {}) const;
  bool accepts(const Ranking& ranking) const {
    return ranking.level >= level && (ranking.has_tried_copies || !specialize);
  }
  // Like `accepts`, but ignores which version of the safety checks made the verdict.
  bool is_thorough_enough(const Verdict& verdict, std::string_view name = {}) const;
  // Whether a stored verdict may be used in a process whose threads have this much stack.
  bool can_use(const Verdict& verdict, const Size& global, Bytes stack) const;

  // `overrides` win over LWSTUNE_* variables, which win over the defaults. Throws UsageError for a
  // bad value.
  static Settings from_environment(const Variables& overrides = {});
};

// One row of the settings table: a command-line flag and its LWSTUNE_* variable.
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

std::string default_store();

}  // namespace lwstune
