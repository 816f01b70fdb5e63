#pragma once

#include "store/spool/journal.hpp"

namespace lwstune {

// A profiled program's launches in the Trace Event format, which Perfetto opens. Each queue has a
// track, and more where its launches overlap.
std::string trace_text(const Journal& journal);

}  // namespace lwstune
