#pragma once

#include <vector>

#include "core/clearance.hpp"
#include "core/landscape.hpp"
#include "core/program.hpp"
#include "core/result.hpp"

namespace lwstune {

// How to tune one configuration.
struct Request {
  Result result;  // Its ids and usage, to be completed.
  Level level = Level::normal;
  uint64_t seed = 1;
  bool trust = false;
  Duration time_left = std::chrono::hours(24);
  std::vector<Size> hints;
  std::vector<Timing> barred;
  std::optional<Clearance> clearance;  // If it is already known.
  bool may_split = true;
  bool wants_calm = false;  // A busy device leaves the launch pending.
};

// Where the wall time of tuning went.
struct Phases {
  Duration build{};
  Duration proof{};
  Duration load{};    // Reading or generating a workload's memory, and sending it to the device.
  Duration search{};  // With its copies and output checks.

  Duration total() const { return build + proof + load + search; }
  void operator+=(const Phases& more) {
    build += more.build;
    proof += more.proof;
    load += more.load;
    search += more.search;
  }
};

struct Tuning {
  Result result;
  Landscape landscape;
  Phases phases;
  std::optional<Clearance> clearance;
  std::optional<Binary> binary;  // Of the result's variant.
};

}  // namespace lwstune
