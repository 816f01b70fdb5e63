#include "store/database/schema.hpp"

#include <fmt/format.h>
#include <map>

#include "common/text.hpp"

namespace lwstune {
namespace {

constexpr int64_t application_id = 0x4c575354;  // "LWST"

// docs/store-format.md explains each column. Results are clustered by program, because that is
// what a host asks for while it starts.
constexpr const char* version_1 = R"(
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
)";

// The tables that version 2 changes.
constexpr const char* tables_2 = R"(
CREATE TABLE results (
  program TEXT, device TEXT, config_id TEXT, guards TEXT, kernel TEXT, kernel_id TEXT, terms TEXT,
  global TEXT, baseline TEXT, has_offset INTEGER, outcome TEXT, reason TEXT, level TEXT,
  trusted INTEGER, checks INTEGER, stack INTEGER, local TEXT, cover TEXT, candidate TEXT,
  candidate_program TEXT, baseline_ns INTEGER, tuned_ns INTEGER, gain_low REAL, gain_high REAL,
  pairs INTEGER, cost_ns INTEGER, launches INTEGER, time_ns INTEGER, capture_bytes INTEGER,
  command TEXT, date INTEGER, superseded INTEGER, detail TEXT, extras TEXT,
  PRIMARY KEY (program, device, config_id, guards)) WITHOUT ROWID;
CREATE UNIQUE INDEX results_by_config ON results (device, config_id, guards);
CREATE INDEX results_by_kernel ON results (kernel);
CREATE INDEX results_by_code ON results (kernel_id, device, config_id, guards);
CREATE TABLE landscapes (
  device TEXT, config_id TEXT, guards TEXT, samples TEXT, PRIMARY KEY (device, config_id, guards));
CREATE TABLE sources (
  program TEXT PRIMARY KEY, options TEXT, directory TEXT, code BLOB, headers BLOB);
)";

// Queries that turn version 1's rows into version 2's. @ marks the name of an old table. JSON that
// does not parse is copied unchanged, for `lwstune check` to find.
constexpr std::pair<const char*, const char*> rows_2[] = {
    {"results", R"(
SELECT program, device, config_id, '' AS guards, kernel, '' AS kernel_id, terms, global, baseline,
  has_offset, outcome, reason, level, trusted, 0 AS checks, stack, local,
  CASE WHEN split THEN 'split' WHEN terms LIKE 'round-up%' THEN 'round-up'
       WHEN terms LIKE 'non-uniform%' THEN 'non-uniform' ELSE 'exact' END AS cover,
  CASE WHEN terms LIKE 'space %' AND json_valid(extras) AND extras LIKE '%"variant"%'
       THEN json_object('variant', json_extract(extras, '$.variant')) ELSE '' END AS candidate,
  CASE WHEN terms LIKE 'space %' AND json_valid(extras)
       THEN ifnull(json_extract(extras, '$.variant.program_id'), '') ELSE '' END
    AS candidate_program,
  baseline_ns, tuned_ns, gain_low, gain_high, pairs, cost_ns, launches, time_ns, capture_bytes,
  command, date, 0 AS superseded, detail, extras
FROM @results)"},
    // Version 1 kept variant N as the size N + 1, and not its values. They become {"#": N}.
    {"landscapes", R"(
SELECT device, config_id, '' AS guards,
  CASE WHEN json_valid(samples) AND EXISTS (SELECT 1 FROM @results AS r
         WHERE (r.device, r.config_id) = (l.device, l.config_id) AND r.terms LIKE 'space %')
  THEN json_set(samples, '$.timings', json((
    SELECT json_group_array(json(CASE WHEN json_type(value, '$.local') = 'array'
      THEN json_set(value, '$.local', NULL, '$.variant',
        json_object('parameters', json_object('#', json_extract(value, '$.local[0]') - 1)))
      ELSE value END))
    FROM json_each(samples, '$.timings'))))
  ELSE samples END AS samples
FROM @landscapes AS l)"},
    {"sources", "SELECT program, options, directory, code, '' AS headers FROM @sources"}};

std::string reading_from(std::string_view select, std::string_view prefix) {
  return fmt::format("{}", fmt::join(split(select, '@'), prefix));
}

std::string version_2() {
  std::string step = "DROP INDEX results_by_config; DROP INDEX results_by_kernel;";
  for (const auto& [table, select] : rows_2)
    step += fmt::format("ALTER TABLE {0} RENAME TO old_{0};", table);
  step += tables_2;
  for (const auto& [table, select] : rows_2)
    step += fmt::format("INSERT INTO {} {};", table, reading_from(select, "old_"));
  for (const auto& [table, select] : rows_2) step += fmt::format("DROP TABLE old_{};", table);
  return step;
}

}  // namespace

Migrations migrations() {
  static const auto& steps = *new std::vector<std::string>{version_1, version_2()};
  return steps;
}

size_t schema_version(const Database& database, Migrations steps) {
  Statement objects = database.query("SELECT count(*) FROM sqlite_master");
  // While that statement is open it holds a lock, so no other process can create the schema between
  // these three answers.
  objects.step();
  const int64_t owner = database.number("PRAGMA application_id");
  const auto version = static_cast<uint64_t>(database.number("PRAGMA user_version"));
  if (owner == 0 && objects.integer() == 0) return 0;
  const std::string& name = database.path().native();
  if (owner != application_id) fail("{} is another program's database, not a store", name);
  if (version > steps.size()) {
    fail("the store {} has version {}, but this lwstune reads up to {}; upgrade lwstune", name,
         version, steps.size());
  }
  return version;
}

void check_schema(const Database& database, size_t version) {
  // SQLite keeps each CREATE statement as it was given. A later version's replaces an earlier
  // one's.
  std::map<std::string, std::string_view> expected;
  constexpr std::array scripts{version_1, tables_2};
  for (const char* script : std::span(scripts).first(version)) {
    for (const std::string_view statement : split(trimmed(script), ';')) {
      const std::vector<std::string> parts = words(trimmed(statement).substr(0, 60));
      if (!parts.empty()) expected[parts[parts[1] == "UNIQUE" ? 3 : 2]] = trimmed(statement);
    }
  }
  const auto refuse = [&](std::string_view why, std::string_view name) {
    fail<DamageError>(
        "the store {} has a schema that is not lwstune's ({} {:.60}); run lwstune check --repair",
        database.path().string(), why, name);
  };
  for (Statement row = database.query("SELECT name, sql FROM sqlite_master WHERE sql NOT NULL");
       row.step();) {
    const std::string name(row.text());
    const std::string_view sql = row.text();
    const auto own = expected.extract(name);
    // A user's own table or plain index does no harm; a view or a trigger is code.
    const bool is_harmless = sql.starts_with("CREATE TABLE") || sql.starts_with("CREATE INDEX");
    if (own ? own.mapped() != sql : !is_harmless) refuse("see", name);
  }
  if (!expected.empty()) refuse("it lacks", expected.begin()->first);
}

void migrate(const Database& database, Migrations steps) {
  const size_t found = schema_version(database, steps);
  if (found == steps.size()) return;
  // Makes the file shrink when rows are deleted. It must be set before the first table is created.
  if (found == 0) database.script("PRAGMA auto_vacuum = FULL");
  Transaction transaction(database);
  for (const std::string& step : steps.subspan(schema_version(database, steps)))
    database.script(step);
  database.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                              application_id, steps.size()));
  transaction.commit();
}

// A temporary view hides the table of the same name.
void view_as_current(const Database& database) {
  database.script("PRAGMA temp_store = MEMORY");
  for (const auto& [table, select] : rows_2)
    database.script(fmt::format("CREATE TEMP VIEW {} AS {}", table, reading_from(select, "main.")));
}

}  // namespace lwstune
