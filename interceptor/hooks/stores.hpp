#pragma once

#include "store/database/layered_store.hpp"

namespace lwstune {

// Opens the stores for one short read, such as a build. An unreadable store causes a warning and
// counts as empty.
LayeredStore open_stores();

// What the binary with this digest was built from, if a host was seen to read it back.
std::optional<Source> source_of(const LayeredStore& stores, const std::string& digest);

}  // namespace lwstune
