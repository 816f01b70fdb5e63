#pragma once

#include "common/workload.hpp"
#include "store/formats/fields.hpp"

namespace lwstune {

// Fills in a launch's `arguments` and `memory` from the fields "args" and "memory".
void read_arguments(const Field& args, const std::optional<Field>& named_memory,
                    const fs::path& folder, Launch& launch);

}  // namespace lwstune
