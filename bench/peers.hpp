#pragma once

#include <string>
#include <vector>

#include "common/result.hpp"
#include "tuner/search/meter.hpp"

namespace lwstune {

// A way to pick a size: one of our levels, or another tuner's rule.
struct Rule {
  std::string name;
  Level level = Level::none;
  // For a peer: whether it tries a size, which may be NULL.
  bool (*tries)(const Size& local, const Problem& problem) = nullptr;
  Duration resolution{1};

  bool is_ours() const { return tries == nullptr; }
  Size pick(const Problem& problem, Meter& meter, uint64_t seed) const;
};

const std::vector<Rule>& rules();

}  // namespace lwstune
