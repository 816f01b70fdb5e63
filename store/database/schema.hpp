#pragma once

#include <span>

#include "store/database/sqlite.hpp"

namespace lwstune {

// Step N turns a store of version N into one of version N + 1; version 0 is an empty file. A
// released step is never edited.
using Migrations = std::span<const std::string>;
Migrations migrations();

// Throws for another program's database and for a version newer than `steps` makes.
size_t schema_version(const Database& database, Migrations steps = migrations());

// Throws DamageError unless the tables are those of that version, and there is no view or trigger.
void check_schema(const Database& database, size_t version);

// Brings the database up to the latest version, in one transaction.
void migrate(const Database& database, Migrations steps = migrations());

// Makes a store of version 1 read like a current one on this connection, without changing the file
// or copying it.
void view_as_current(const Database& database);

}  // namespace lwstune
