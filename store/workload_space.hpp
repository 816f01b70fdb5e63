#pragma once

#include <functional>

#include "core/workload.hpp"
#include "store/fields.hpp"

namespace lwstune {

// Gives a launch's field by name; a missing one is an error if it is required.
using FieldFinder = std::function<std::optional<Field>(std::string_view key, bool is_required)>;

// Fills in `space`, and `global` with the problem's size. The expressions are not looked into.
void read_space(const FieldFinder& find, Launch& launch);

}  // namespace lwstune
