#pragma once

#include <cstdint>
#include <string>

#include "common/id.hpp"
#include "common/kernel_analysis.hpp"
#include "common/reason.hpp"
#include "common/size.hpp"
#include "common/units.hpp"

namespace lwstune {

enum class Outcome : uint8_t { pending, skipped, baseline_best, tuned };
constexpr std::array<std::string_view, 4> names(Outcome /*tag*/) {
  return {"pending", "skipped", "baseline-best", "tuned"};
}

constexpr std::array<std::string_view, 5> names(Level /*tag*/) {
  return {"none", "fast", "normal", "wide", "exhaustive"};
}

// A configuration: what launches have in common, and with the device the key of a result. The
// values of the kernel's arguments are not part of it.
struct Config {
  ProgramId program;
  std::string kernel;
  Shape shape;
  std::string terms;  // The caller's search options (see `terms_of`); empty if intercepted.
  // Identifies just the code that can affect this kernel. If empty, `program` is used instead.
  KernelId kernel_id;
  ProgramId old_program{};  // See `CodeIds`. It is not stored.

  static Config of(const CodeIds& ids, std::string kernel, const Shape& shape,
                   std::string terms = {}) {
    return {ids.program, std::move(kernel), shape, std::move(terms), ids.kernel, ids.old_program};
  }

  const std::string& code() const { return kernel_id.empty() ? program.text : kernel_id.text; }
  ConfigId id() const;
  // What `id` was in stores of format 1.
  ConfigId old_id() const {
    return Config{old_program.empty() ? program : old_program, kernel, shape, terms}.id();
  }
  // A rule stands for every global work size from this one up to `shape.global`. NULL if this is no
  // rule.
  Size span_start() const;
  bool is_rule() const { return terms.starts_with(span_prefix); }
  // Whether a rule's span holds the shape.
  bool spans(const Shape& other) const;
  static constexpr std::string_view span_prefix = "span ";
};

// A candidate's time against the baseline's, from fresh runs that alternate between the two.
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

// How much of a program's run one captured launch stands for.
struct SampleUsage {
  uint64_t launches = 0;
  uint64_t exact = 0;  // Those of them that had the same scalar arguments.
  Duration time{};
  Duration typical{};        // What the captured launch and those like it took.
  uint64_t after_pause = 0;  // Those of them that came when no kernel had run for a while.

  bool mostly_follows_pause() const { return 2 * after_pause > launches; }
};

// The timing of a whole host program, run alternately with and without its tuned results.
struct Trial {
  std::string command;  // A digest, since a command line may hold secrets.
  std::string program;  // The command's first word.
  Comparison device_time;
  Comparison wall_time;
  // How many winners were dropped because they were slower in the program.
  uint32_t withdrawn = 0;
};

// The arithmetic and memory traffic of one launch, from its workload file; not measured.
struct Work {
  double flops = 0;
  Bytes traffic;
};

// The decision on one configuration: the part of a result that is needed to apply it.
struct Verdict {
  Outcome outcome = Outcome::pending;
  Reason reason = Reason::not_tuned_yet;
  Level level = Level::none;         // `none` where the search did not finish.
  bool trusted = false;              // The analysis was waived.
  uint32_t checks = checks_version;  // The version of the analysis and replay behind it.
  Bytes stack;                       // On a CPU, the thread stack size that the winner ran with.
  // The winner, or else the baseline. Only a `tuned` one is applied.
  Candidate candidate;
  // A program that tunes itself makes this many of its first launches to time them. They are left
  // alone.
  uint64_t sweep_launches = 0;
  bool has_tried_copies = false;

  bool operator==(const Verdict&) const = default;
  // Whether older safety checks made it. It still applies, but nothing is predicted from it, and
  // the next pass checks it again.
  bool is_outdated() const { return checks < checks_version; }
  bool is_split() const { return candidate.cover == Cover::split; }
  // Whether its search has yet to finish, so that a pass at any level would continue it.
  bool is_unfinished() const {
    return outcome == Outcome::pending || (outcome == Outcome::tuned && level == Level::none);
  }
  // Whether it makes it unsafe to give the kernel's untuned launches a predicted local work size.
  bool forbids_prediction() const {
    return trusted || reason == Reason::not_repeatable || reason == Reason::output_differs;
  }
};

// All that the store keeps about one configuration on one device, apart from its raw timings.
struct Result : Verdict {
  DeviceId device;
  ConfigId config_id;
  Config config;
  std::string detail;  // The construct, error or build log behind the reason.
  Guards guards;
  // With guards: the share of the configuration's time that it takes over, and for a copy what a
  // local work size alone gained.
  double share = 1;
  double size_gain = 1;
  std::vector<Candidate> runners_up;  // The next fastest, with their output verified.
  Comparison comparison;
  std::optional<Comparison> in_program;  // Device time for one whole run.
  ProgramId candidate_program;           // The id of the variant's stored binary.
  Work work;

  Duration cost{};  // Wall time spent on it.
  Usage usage;
  Bytes capture_bytes;
  std::string
      arguments;        // A digest of those of its first launch, or of those in its workload file.
  std::string command;  // A digest of the command line that launched it.
  Date date{};
  Date superseded{};  // When newer code of the kernel took its place; zero if none has.

  static Result pending(const DeviceId& device, const Config& config);

  bool is_superseded() const { return superseded != Date{}; }
  // Whether `config_id` is a name that a library user chose, rather than a hash of `config`.
  bool has_own_id() const { return config.program.empty(); }
  const std::string& label() const { return has_own_id() ? config_id.text : config.kernel; }
  // The time of one baseline launch: from the replay, or else the mean seen in the host.
  Duration baseline_time() const {
    return comparison.baseline > Duration{} || usage.launches == 0
               ? comparison.baseline
               : usage.time / static_cast<int64_t>(usage.launches);
  }
  Duration best_time() const {
    return outcome == Outcome::tuned ? comparison.tuned : baseline_time();
  }
  // False if the winner cannot cover the global work size, as in a damaged store.
  bool is_coherent() const {
    return outcome != Outcome::tuned || candidate.can_cover(config.shape.global);
  }
  // Takes the program's own times, unless the replay shows that they are a stalled first launch's.
  void set_usage(const Usage& seen);
  void win(const Candidate& winner);
  // Keeps the baseline, and sets the outcome that goes with the reason.
  void keep_baseline(Reason why, std::string why_in_detail = {});
};

// Results as tables show them: each with guards takes its share of its configuration's usage, and
// one that is left with none is dropped.
std::vector<Result> effective_results(std::vector<Result> results);

}  // namespace lwstune
