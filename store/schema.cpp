#include "store/schema.hpp"

namespace lwstune {
namespace {

constexpr int64_t application_id = 0x4c575354;  // "LWST"

// docs/store-format.md explains each column. Results are clustered by program, because that is
// what a host asks for while it starts.
constexpr const char* steps[] = {R"(
CREATE TABLE devices (id TEXT PRIMARY KEY, facts TEXT, date INTEGER);
CREATE TABLE results (
  program TEXT, device TEXT, config_id TEXT, kernel TEXT, global TEXT, baseline TEXT,
  has_offset INTEGER, local TEXT, outcome TEXT, reason TEXT, level TEXT, split INTEGER,
  trusted INTEGER, stack INTEGER, terms TEXT, baseline_ns INTEGER, tuned_ns INTEGER, gain_low REAL, gain_high REAL,
  pairs INTEGER, cost_ns INTEGER, launches INTEGER, time_ns INTEGER, capture_bytes INTEGER,
  command TEXT, date INTEGER, detail TEXT, extras TEXT,
  PRIMARY KEY (program, device, config_id)) WITHOUT ROWID;
CREATE UNIQUE INDEX results_by_config ON results (device, config_id);
CREATE INDEX results_by_kernel ON results (kernel);
CREATE TABLE landscapes (device TEXT, config_id TEXT, samples TEXT, PRIMARY KEY (device, config_id));
CREATE TABLE binaries (
  device TEXT, program TEXT, checksum TEXT, build_ns INTEGER, date INTEGER, answers BLOB,
  bytes BLOB, PRIMARY KEY (device, program));
CREATE TABLE aliases (digest TEXT PRIMARY KEY, program TEXT);
CREATE TABLE sources (program TEXT PRIMARY KEY, options TEXT, directory TEXT, code BLOB);
CREATE TABLE acl_rows (
  device TEXT, id TEXT, x INTEGER, y INTEGER, z INTEGER, wbsm TEXT, PRIMARY KEY (device, id));
CREATE TABLE records (
  device TEXT, kind TEXT, name TEXT, value BLOB, date INTEGER, PRIMARY KEY (device, kind, name));
)"};

}  // namespace

Migrations migrations() {
  return steps;
}

size_t schema_version(const Database& database, Migrations steps) {
  // One statement, so that another process cannot create the schema between the three answers.
  Statement row = database.query(
      "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
      "FROM pragma_application_id, pragma_user_version");
  row.step();
  const int64_t owner = row.integer();
  const uint64_t version = row.count();
  if (owner == 0 && row.integer() == 0) return 0;
  const std::string& name = database.path().native();
  if (owner != application_id) fail("{} is another program's database, not a store", name);
  if (version > steps.size()) {
    fail("the store {} has version {}, but this lwstune reads up to {}; upgrade lwstune", name,
         version, steps.size());
  }
  return version;
}

void migrate(const Database& database, Migrations steps) {
  const size_t found = schema_version(database, steps);
  if (found == steps.size()) return;
  // So that the file shrinks when rows go. It can only be chosen while there is no table.
  if (found == 0) database.script("PRAGMA auto_vacuum = FULL");
  Transaction transaction(database);
  for (const char* step : steps.subspan(schema_version(database, steps))) database.script(step);
  database.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                              application_id, steps.size()));
  transaction.commit();
}

}  // namespace lwstune
