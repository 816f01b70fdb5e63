#pragma once

#include <string>

namespace lwstune {

// Identifies the build of the loaded library that holds `address`, by its GNU build id or else its
// size. Both are the same on every machine with that package, unlike a path or a date.
std::string library_build(const void* address);

// The absolute path of the loaded library that holds `address`; empty if none does.
std::string library_path(const void* address);

// Whether any loaded library has this text in its path.
bool is_library_loaded(std::string_view part);

}  // namespace lwstune
