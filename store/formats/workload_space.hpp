#pragma once

#include <functional>

#include "common/workload.hpp"
#include "store/formats/fields.hpp"

namespace lwstune {

// Gives a launch's field by name; a missing one is an error if it is required.
using FieldFinder = std::function<std::optional<Field>(std::string_view key, bool is_required)>;

// Reads a kernel's compile-time parameters into `launch.space`, and the problem size into
// `launch.global`. Expressions are kept as text, unchecked.
void read_space(const FieldFinder& find, Launch& launch);

Space::Tolerance read_tolerance(const Field& field);

}  // namespace lwstune
