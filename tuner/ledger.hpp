#pragma once

// What a pass and the library both ask of the store before a search, and tell it afterwards.

#include "core/settings.hpp"
#include "store/store.hpp"
#include "tuner/request.hpp"

namespace lwstune {

// With the winners of related launches, the sizes that crashed before, and a known proof.
Request request_for(const Result& result, const Store& store, const Settings& settings);

// All of it or none. A pending result does not displace one that was settled meanwhile.
void commit(const Store& store, const Tuning& tuning);

}  // namespace lwstune
