#pragma once

// The store's reads before a search and writes after it, shared by a pass and the library.

#include "common/settings.hpp"
#include "store/database/layered_store.hpp"
#include "tuner/worker/request.hpp"

namespace lwstune {

// A request with what the store knows: related winners as hints and, unless retuning, the
// candidates that crashed or hung, the kernel's analysis, and an outdated winner to recheck.
Request request_for(const Result& result, const LayeredStore& stores, const Settings& settings);

// Stores a tuning in one transaction. A pending result does not replace a measured one.
void commit(const Store& store, const Tuning& tuning);

// The results as tables show them, with those that have guards; see `effective_results`.
std::vector<Result> with_guarded(const LayeredStore& stores, const std::vector<Result>& results);

}  // namespace lwstune
