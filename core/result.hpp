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

constexpr std::array<std::string_view, 5> names(Level /*tag*/) {
  return {"none", "fast", "normal", "wide", "exhaustive"};
}

// What a result is kept under, besides its device. Scalars are no part of it.
struct Config {
  ProgramId program;
  std::string kernel;
  Shape shape;
  std::string terms;  // What else its caller allows or asks for; empty for an intercepted launch.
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

// A whole program, run tuned and untuned in turn.
struct Trial {
  std::string command;  // A digest, since a command line may hold secrets.
  std::string program;  // Its first word.
  Comparison device_time;
  Comparison wall_time;
  uint32_t withdrawn = 0;
};

// What one launch does, by its workload's word.
struct Work {
  double flops = 0;
  Bytes traffic;
};

// The winner among the variants of a kernel with parameters.
struct Variant {
  Values values;
  Size global;
  ProgramId program;  // Under which its binary is stored.
};

// What a pass made of a launch.
struct Verdict {
  Outcome outcome = Outcome::pending;
  Reason reason = Reason::not_tuned_yet;
  Level level = Level::none;  // `none` where the search did not finish.

  bool split = false;    // The size does not divide the range, which is launched in pieces.
  bool trusted = false;  // The shape proof was waived.

  bool operator==(const Verdict&) const = default;
  // Whether a later pass would take it further at any level.
  bool is_unfinished() const {
    return outcome == Outcome::pending || (outcome == Outcome::tuned && level == Level::none);
  }
  // Whether it speaks against changing the kernel's other launches without a replay.
  bool casts_doubt() const {
    return trusted || reason == Reason::not_repeatable || reason == Reason::output_differs;
  }
};

struct Result : Verdict {
  DeviceId device;
  ConfigId config_id;
  Config config;
  std::string detail;  // The construct, error or build log behind the reason.
  Size local;          // The baseline unless the outcome is `tuned`.
  Comparison comparison;
  std::optional<Comparison> in_program;  // Device time for one whole run.
  std::optional<Variant> variant;
  Work work;
  Bytes stack;      // The thread stack that `local` was seen to fit on a CPU.
  Duration cost{};  // Wall time spent on it.
  Usage usage;
  Bytes capture_bytes;
  std::string command;  // A digest of the command line that launched it.
  Date date{};

  static Result pending(const DeviceId& device, const Config& config);
  // A scheduler's own id says nothing of the program.
  bool has_own_id() const { return config.program.empty(); }
  const std::string& label() const { return has_own_id() ? config_id.text : config.kernel; }
  // Of one launch. What was never replayed still has the time that it took in its program.
  Duration baseline_time() const {
    return comparison.baseline > Duration{} || usage.launches == 0
               ? comparison.baseline
               : usage.time / static_cast<int64_t>(usage.launches);
  }
  Duration best_time() const {
    return outcome == Outcome::tuned ? comparison.tuned : baseline_time();
  }
  // Whether the size can be launched as the result says.
  bool is_coherent() const;
  void win(const Size& winner);
  // Keeps the baseline, and sets the outcome that goes with the reason.
  void leave_alone(Reason why, std::string why_in_detail = {});
};

}  // namespace lwstune
