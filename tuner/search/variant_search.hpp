#pragma once

#include "tuner/search/pick_winner.hpp"
#include "tuner/transform/variants.hpp"

namespace lwstune {

// Searches the variants of a kernel with parameters. The problem's baseline is the reference
// variant, and its candidates are not used: a space may be too large to list.
SearchResult search_variants(const Problem& problem, const Variants& variants, Meter& meter,
                             Level level, uint64_t seed);

// A summary such as "6 variants, 1 unbuilt, 3 wrong".
std::string variants_text(const SearchResult& result);

}  // namespace lwstune
