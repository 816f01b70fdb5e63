#pragma once

#include <string>
#include <vector>

namespace lwstune {

// Identifies the build of the loaded library that holds `address`, by its GNU build id or else its
// size. Both are the same on every machine with that package, unlike a path or a date.
std::string library_build(const void* address);

// The absolute path of the loaded library that holds `address`; empty if none does.
std::string library_path(const void* address);

// Whether any loaded library has this text in its path.
bool is_library_loaded(std::string_view part);

// The paths of the loaded ICD loaders, and of drivers that stand in for one. Our shim comes first.
std::vector<std::string> loaded_opencl_libraries();

// Whether the ICD loader in this file supports layers.
bool takes_layers(const std::string& loader);

}  // namespace lwstune
