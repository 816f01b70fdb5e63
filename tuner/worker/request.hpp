#pragma once

#include <vector>

#include "common/kernel_analysis.hpp"
#include "common/landscape.hpp"
#include "common/program.hpp"
#include "common/ranking.hpp"
#include "common/result.hpp"
#include "tuner/measure/measurement_context.hpp"

namespace lwstune {

// How to tune one configuration.
struct Request {
  Result result;  // Arrives with the ids and usage; tuning fills in the rest.
  Level level = Level::normal;
  uint64_t seed = 1;
  bool trust = false;
  Duration time_left = std::chrono::hours(24);
  std::vector<Size> hints;
  std::vector<Timing> barred;
  std::optional<KernelAnalysis> analysis;  // If it is already known.
  bool may_split = true;
  bool needs_idle_device = false;  // A busy device leaves the launch pending.
  // A stored winner from older checks. If it passes the current ones, there is no search.
  std::optional<Result> earlier;
  Variation variation = Variation::everything;  // The boldest that has not cost a worker yet.
  bool specialize = false;
  bool is_worth_copying = true;  // Otherwise `specialize` only marks the result as tried.
  double duty = 1;
  Size rule_divisor;  // For a rule: what every global work size of its span is a multiple of.
};

// Where the wall time of tuning went.
struct Phases {
  Duration build{};
  Duration proof{};
  Duration load{};    // Reading or generating a workload's memory, and sending it to the device.
  Duration search{};  // Includes restoring inputs and comparing outputs.

  Duration total() const { return build + proof + load + search; }
  void operator+=(const Phases& more) {
    build += more.build;
    proof += more.proof;
    load += more.load;
    search += more.search;
  }
};

// The answer to a Request.
struct Tuning {
  Result result;
  Landscape landscape;
  Phases phases;
  std::optional<KernelAnalysis> analysis;
  std::optional<Binary> binary;  // Only if the result is a variant or a copy.
  bool is_recheck = false;       // The request's earlier winner passed, so no search ran.
  std::vector<Tuning>
      guarded;  // The results that apply in place of this one while their guards hold.
  bool invites_copy = false;  // It was not specialized, but looks as if that would gain.
  double replayed_gain = 1;   // What a copy has to beat. It stays in the worker.
};

// How to choose among an operation's alternatives: a request for each of its launches.
struct Choose {
  std::vector<Request> requests;
};

struct Chosen {
  Ranking ranking;
  std::vector<Tuning> tunings;  // Of the launches whose alternatives were not dropped.
  Phases phases;                // Of all the work.
};

}  // namespace lwstune
