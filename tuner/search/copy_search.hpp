#pragma once

#include "tuner/search/pick_winner.hpp"
#include "tuner/transform/copy_choices.hpp"

namespace lwstune {

struct CopyProblem {
  Problem problem;          // Its baseline is the best that a local work size alone could do.
  Size own_size;            // The caller's local work size.
  bool may_resize = false;  // Without virtual ids too.
  PossibleRewrites possible;
  std::vector<Specialization> copies;  // Simplest first.
};

// Searches specialized copies together with their local work sizes. Of those that are about equally
// fast the simplest leads, and it must beat the baseline on fresh samples.
SearchResult search_copies(const CopyProblem& copies, Meter& meter, Level level);

}  // namespace lwstune
