#pragma once

#include <vector>

#include "core/landscape.hpp"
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
};

}  // namespace lwstune
