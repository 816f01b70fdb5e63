#pragma once

#include <cstdint>
#include <string>

#include "core/id.hpp"
#include "core/reason.hpp"
#include "core/size.hpp"
#include "core/units.hpp"

namespace lwstune {

enum class Outcome : uint8_t { pending, skipped, baseline_best, tuned };
constexpr std::array<std::string_view, 4> names(Outcome /*tag*/) {
  return {"pending", "skipped", "baseline-best", "tuned"};
}

enum class Level : uint8_t { none, fast, normal, wide, exhaustive };
constexpr std::array<std::string_view, 5> names(Level /*tag*/) {
  return {"none", "fast", "normal", "wide", "exhaustive"};
}

// What a result is kept under, besides its device. Scalars are no part of it.
struct Config {
  ProgramId program;
  std::string kernel;
  Shape shape;

  ConfigId id() const;
};

// A size against the baseline, on fresh samples taken in turn.
struct Comparison {
  Duration baseline{};
  Duration tuned{};
  double gain_low = 1;  // The 95% interval of baseline / tuned.
  double gain_high = 1;
  uint32_t pairs = 0;

  double gain() const { return tuned > Duration{} ? ratio(baseline, tuned) : 1; }
};

// How much a program used a configuration in one run.
struct Usage {
  uint64_t launches = 0;
  Duration time{};
};

// What a pass made of a launch.
struct Verdict {
  Outcome outcome = Outcome::pending;
  Reason reason = Reason::not_tuned_yet;
  Level level = Level::none;  // `none` where the search did not finish.

  // Whether a pass at this level has nothing to add.
  bool is_settled(Level wanted, bool trust) const;
};

struct Result : Verdict {
  DeviceId device;
  ConfigId config_id;
  Config config;
  std::string detail;  // The construct, error or build log behind the reason.
  Size local;          // The baseline unless the outcome is `tuned`.
  Comparison comparison;
  bool trusted = false;
  Bytes stack;      // The thread stack that `local` was seen to fit on a CPU.
  Duration cost{};  // Wall time spent on it.
  Usage usage;
  Bytes capture_bytes;
  std::string command;  // A digest of the command line that launched it.
  Date date{};

  static Result pending(const DeviceId& device, const Config& config);
  // Keeps the baseline, and sets the outcome that goes with the reason.
  void leave_alone(Reason why, std::string why_in_detail = {});
};

}  // namespace lwstune
