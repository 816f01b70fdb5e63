#pragma once

#include <cstdint>
#include <string>

namespace lwstune {

// The source with an unroll pragma on each innermost `for` loop that has no pragma of its own.
std::string unroll_innermost_loops(const std::string& source, uint32_t count);

}  // namespace lwstune
