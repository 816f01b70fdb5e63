#pragma once

#include "store/formats/json.hpp"

namespace lwstune {

// The values of a Python list as T1 files write them: literals, `range`, `list`, a comprehension
// over one of those, and sums of them.
Json read_python_list(std::string_view text);

}  // namespace lwstune
