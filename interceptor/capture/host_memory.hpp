#pragma once

#include "common/units.hpp"

namespace lwstune {

// How much more of this process's memory captures may take. It is a small part of what is still
// free under the process's limits, its control group's and the machine's, since the rest is the
// host's.
Bytes memory_to_spare();

}  // namespace lwstune
