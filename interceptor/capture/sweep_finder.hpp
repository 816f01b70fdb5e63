#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/size.hpp"

namespace lwstune {

// Finds a program's own tuning among the launches of one kernel: the same work, with the same
// scalars, at one local work size after another. Not thread-safe: its owner holds a lock.
class SweepFinder {
 public:
  // Takes the next launch. `id` stands for its configuration. Returns the configurations for which
  // `sweep_launches` may have changed.
  std::vector<size_t> add(size_t id, const Shape& shape, const std::string& scalars);

  // How many launches of a configuration were made in sweeps. Any more are the program's real work.
  uint64_t sweep_launches(size_t id) const;

 private:
  struct Sweep {
    // The global work sizes that every member could have been rounded up from.
    Size least;
    Size most;
    std::map<size_t, uint64_t> launches;  // By configuration.
    uint64_t usual = 0;                   // Their median.

    bool admit(const Shape& shape);
  };

  std::string scalars_;
  Sweep current_;                             // Too short so far to be one.
  std::multimap<std::string, Sweep> sweeps_;  // By their scalars.
  std::multimap<size_t, const Sweep*> memberships_;
};

}  // namespace lwstune
