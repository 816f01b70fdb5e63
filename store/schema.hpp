#pragma once

#include <span>

#include "store/sqlite.hpp"

namespace lwstune {

// Step N turns a store of version N into one of version N + 1; version 0 is an empty file. A
// released step is never edited.
using Migrations = std::span<const char* const>;
Migrations migrations();

// Throws for another program's database and for a version newer than `steps` makes.
size_t schema_version(const Database& database, Migrations steps = migrations());

// All the missing steps or none of them.
void migrate(const Database& database, Migrations steps = migrations());

}  // namespace lwstune
