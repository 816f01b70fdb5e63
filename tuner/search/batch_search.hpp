#pragma once

#include "tuner/search/search.hpp"

namespace lwstune {

// Continues a search with other values than `own` of Arm's work-group batch-size modifier, at the
// local work size that was found.
SearchResult search_batches(const Problem& problem, Meter& meter, Level level, int32_t own,
                            SearchResult sizes);

}  // namespace lwstune
