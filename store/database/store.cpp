#include "store/database/store.hpp"

#include "store/database/schema.hpp"
#include "store/formats/json.hpp"

namespace lwstune {
namespace {

constexpr std::string_view choice_columns =
    "global, baseline, has_offset, outcome, reason, level, trusted, checks, stack, local, cover, "
    "candidate";

int64_t seconds(Date date) {
  return date.time_since_epoch().count();
}

// A braced list is evaluated left to right, so the columns are read in order.

Shape read_shape(Statement& row) {
  return {Size::parse(row.text()), Size::parse(row.text()), row.integer() != 0};
}

Verdict read_verdict(Statement& row) {
  Verdict verdict{parse_name<Outcome>(row.text()),
                  parse_name<Reason>(row.text()),
                  parse_name<Level>(row.text()),
                  row.integer() != 0,
                  static_cast<uint32_t>(row.count()),
                  Bytes{row.count()},
                  {Size::parse(row.text()), parse_name<Cover>(row.text())}};
  if (const std::string_view rest = row.text(); !rest.empty())
    read_rare_parts(Json::parse(rest), verdict);
  return verdict;
}

// A candidate's size and cover have columns of their own, so that a host seldom parses JSON.
std::string rest_of(const Verdict& verdict) {
  const Json rest = rare_parts_of(verdict);
  return rest.empty() ? "" : dump(rest);
}

// Reads a row of `SELECT * FROM results`.
Result read_result(Statement& row) {
  Result result;
  result.config.program.text = row.text();
  result.device.text = row.text();
  result.config_id.text = row.text();
  result.guards = parse_guards(row.text());
  result.config.kernel = row.text();
  result.config.kernel_id.text = row.text();
  result.config.terms = row.text();
  result.config.shape = read_shape(row);
  static_cast<Verdict&>(result) = read_verdict(row);
  result.candidate_program.text = row.text();
  result.comparison = {Duration(row.integer()), Duration(row.integer()), row.real(), row.real(),
                       static_cast<uint32_t>(row.count())};
  result.cost = Duration(row.integer());
  result.usage = {row.count(), Duration(row.integer())};
  result.capture_bytes = {row.count()};
  result.command = row.text();
  result.date = row.date();
  result.superseded = row.date();
  result.detail = row.text();
  if (const std::string_view extras = row.text(); !extras.empty())
    read_extras(Json::parse(extras), result);
  return result;
}

// Runs `read`, and reports a value that does not parse as damage to the store.
template <class Read>
auto decoded(const Database& database, const Read& read) {
  try {
    return read();
  } catch (const std::exception& error) {
    fail<DamageError>("the store {} is damaged ({}); run lwstune check --repair",
                      database.path().string(), error.what());
  }
}

size_t checked_version(const Database& database) {
  // An open statement holds a lock, so no other process can migrate the file between the two steps.
  Statement lock = database.query("SELECT count(*) FROM sqlite_master");
  lock.step();
  const size_t version = schema_version(database);
  check_schema(database, version);
  return version;
}

// A binary's checksum includes its key, so a binary under the wrong device or program fails it.
std::string checksum(const DeviceId& device, const ProgramId& program, std::string_view answers,
                     std::string_view bytes) {
  return Hasher().add(device.text).add(program.text).add(answers).add(bytes).finish();
}

}  // namespace

std::string guards_text(const Guards& guards) {
  return guards.empty() ? "" : dump(guards);
}

Guards parse_guards(std::string_view text) {
  return text.empty() ? Guards{} : Json::parse(text).get<Guards>();
}

Store Store::open(const fs::path& path) {
  Database database(path, Database::Access::write, default_lock_timeout);
  checked_version(database);
  migrate(database);
  return Store(std::move(database));
}

Store Store::read(const fs::path& path, Duration lock_timeout) {
  std::error_code unreadable;
  const bool absent = !fs::exists(path, unreadable) && !unreadable;
  return read(absent ? Database::in_memory()
                     : Database(path, Database::Access::read, lock_timeout));
}

Store Store::read(Database database) {
  const size_t version = checked_version(database);
  if (version == 0) migrate(database = Database::in_memory());
  if (version == 1) view_as_current(database);
  return Store(std::move(database));
}

Bytes Store::size() const {
  return {static_cast<uint64_t>(database_.number("PRAGMA page_count") *
                                database_.number("PRAGMA page_size"))};
}

void Store::put(const DeviceFacts& device, Date seen) const {
  database_.run("INSERT OR IGNORE INTO devices VALUES (?, ?, ?)", device.id.text, dump(device),
                seconds(seen));
}

std::vector<DeviceFacts> Store::devices() const {
  std::vector<DeviceFacts> found;
  for (Statement row = database_.query("SELECT facts FROM devices ORDER BY date, id");
       row.step();) {
    found.push_back(decoded(database_, [&] { return Json::parse(row.text()).get<DeviceFacts>(); }));
  }
  return found;
}

void Store::put(const Result& result) const {
  const Config& config = result.config;
  const Comparison& compared = result.comparison;
  const Json extras = extras_of(result);
  const Candidate& candidate = result.candidate;
  if (const ConfigId old = config.old_id();
      result.outcome != Outcome::pending && !result.has_own_id() && old != result.config_id &&
      database_.run("DELETE FROM results WHERE device = ? AND config_id = ?", result.device.text,
                    old.text) > 0) {
    database_.run(
        "UPDATE OR REPLACE landscapes SET config_id = ? WHERE device = ? AND config_id = ?",
        result.config_id.text, result.device.text, old.text);
  }
  database_.run(
      "REPLACE INTO results VALUES "
      "(?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
      config.program.text, result.device.text, result.config_id.text, guards_text(result.guards),
      config.kernel, config.kernel_id.text, config.terms, config.shape.global.text(),
      config.shape.baseline.text(), config.shape.has_offset, name_of(result.outcome),
      name_of(result.reason), name_of(result.level), result.trusted, result.checks,
      result.stack.count, candidate.local.text(), name_of(candidate.cover), rest_of(result),
      result.candidate_program.text, compared.baseline.count(), compared.tuned.count(),
      compared.gain_low, compared.gain_high, compared.pairs, result.cost.count(),
      result.usage.launches, result.usage.time.count(), result.capture_bytes.count, result.command,
      seconds(result.date), seconds(result.superseded), result.detail,
      extras.empty() ? "" : dump(extras));
}

std::optional<Result> Store::result(const DeviceId& device, const ConfigId& config,
                                    const Guards& guards) const {
  Statement row =
      database_.query("SELECT * FROM results WHERE device = ? AND config_id = ? AND guards = ?",
                      device.text, config.text, guards_text(guards));
  if (!row.step()) return std::nullopt;
  return decoded(database_, [&] { return read_result(row); });
}

std::vector<Result> Store::guarded_results(const DeviceId& device, const ConfigId& config) const {
  std::vector<Result> found;
  for (Statement row = database_.query(
           "SELECT * FROM results WHERE device = ? AND config_id = ? AND guards > ''", device.text,
           config.text);
       row.step();)
    found.push_back(decoded(database_, [&] { return read_result(row); }));
  return found;
}

void Store::remove_guarded(const DeviceId& device, const ConfigId& config) const {
  for (const char* table : {"results", "landscapes"})
    database_.run(
        fmt::format("DELETE FROM {} WHERE device = ? AND config_id = ? AND guards > ''", table),
        device.text, config.text);
}

void Store::remove(const Result& result) const {
  database_.run("DELETE FROM results WHERE device = ? AND config_id = ? AND guards = ?",
                result.device.text, result.config_id.text, guards_text(result.guards));
}

std::vector<Result> Store::results_where(std::string_view condition, std::string_view value) const {
  std::vector<Result> found;
  const std::string sql = fmt::format("SELECT * FROM results WHERE {}", condition);
  for (Statement row = database_.query(sql, value); row.step();) {
    found.push_back(decoded(database_, [&] { return read_result(row); }));
  }
  return found;
}

std::vector<Result> Store::results() const {
  return results_where("? = ''", "");
}

std::vector<Result> Store::results_of_kernel(std::string_view kernel) const {
  return results_where("kernel = ?", kernel);
}

std::vector<Result> Store::rules_of_kernel(std::string_view kernel) const {
  return results_where("kernel = ? AND terms GLOB 'span *'", kernel);
}

std::vector<Result> Store::results_of_program(const ProgramId& program) const {
  return results_where("program = ?", program.text);
}

std::vector<Result> Store::results_of_command(std::string_view command) const {
  return results_where("command = ?", command);
}

std::vector<Result> Store::superseded_results() const {
  return results_where("superseded != 0 AND ? = ''", "");
}

void Store::visit_choices(const std::vector<KernelId>& kernels, const std::set<ProgramId>& programs,
                          std::string_view terms,
                          const std::function<void(const Choice&)>& visit) const {
  const auto visit_by = [&](std::string_view column, std::string_view more, const Json& ids) {
    if (ids.empty()) return;
    Statement row = database_.query(
        fmt::format("SELECT device, kernel, {0}, 1.0 * baseline_ns / tuned_ns, iif(terms = ?2, '', "
                    "substr(terms, 6)), guards, config_id FROM results "
                    "WHERE {1} IN (SELECT value FROM json_each(?1)) {2} AND outcome != 'pending' "
                    "AND (terms = ?2 OR (?2 = '' AND terms GLOB 'span *')) "
                    "ORDER BY {1}, device, config_id, guards",
                    choice_columns, column, more),
        dump(ids), terms);
    while (row.step()) {
      visit(decoded(database_, [&] {
        return Choice{row.text(),        row.text(), read_shape(row),
                      read_verdict(row), row.real(), Size::parse(row.text()),
                      row.text(),        row.text()};
      }));
    }
  };
  visit_by("kernel_id", "", kernels);
  // The + keeps SQLite from using that column's index.
  visit_by("program", "AND +kernel_id = ''", programs);
}

void Store::put(const DeviceId& device, const ConfigId& config, const Landscape& landscape,
                const Guards& guards) const {
  database_.run("REPLACE INTO landscapes VALUES (?, ?, ?, ?)", device.text, config.text,
                guards_text(guards), dump(landscape));
}

std::optional<Landscape> Store::landscape(const DeviceId& device, const ConfigId& config,
                                          const Guards& guards) const {
  Statement row = database_.query(
      "SELECT samples FROM landscapes WHERE device = ? AND config_id = ? AND guards = ?",
      device.text, config.text, guards_text(guards));
  if (!row.step()) return std::nullopt;
  return decoded(database_, [&] { return Json::parse(row.text()).get<Landscape>(); });
}

void Store::put(const DeviceId& device, const ProgramId& program, const Binary& binary,
                Date date) const {
  const std::string answers = pack(binary.answers);
  database_.run("REPLACE INTO binaries VALUES (?, ?, ?, ?, ?, ?, ?)", device.text, program.text,
                checksum(device, program, answers, binary.bytes), binary.build_time.count(),
                seconds(date), Blob{answers}, Blob{binary.bytes});
}

std::optional<Binary> Store::binary(const DeviceId& device, const ProgramId& program) const {
  Statement row = database_.query(
      "SELECT checksum, build_ns, answers, bytes FROM binaries WHERE device = ? AND program = ?",
      device.text, program.text);
  if (!row.step()) return std::nullopt;
  return decoded(database_, [&] {
    const std::string_view expected = row.text();
    const Duration build_time(row.integer());
    const std::string_view answers = row.text();
    const std::string_view bytes = row.text();
    if (checksum(device, program, answers, bytes) != expected) fail("a binary fails its checksum");
    return Binary{std::string(bytes), unpack(answers), build_time};
  });
}

std::vector<BinaryEntry> Store::binaries() const {
  std::vector<BinaryEntry> found;
  for (Statement row = database_.query(
           "SELECT device, program, length(bytes), build_ns, date, (device, program) IN (SELECT "
           "device, name FROM records WHERE kind = 'superseded') AND "
           "program NOT IN (SELECT program FROM results WHERE superseded = 0 UNION SELECT "
           "candidate_program FROM results WHERE superseded = 0) FROM binaries ORDER BY date");
       row.step();) {
    found.push_back({{std::string(row.text())},
                     {std::string(row.text())},
                     {row.count()},
                     Duration(row.integer()),
                     row.date(),
                     row.integer() != 0});
  }
  return found;
}

void Store::put(const Alias& alias) const {
  const auto& [id, spec] = alias.source;
  database_.run(
      "REPLACE INTO sources VALUES (?, ?, ?, ?, ?)", id.text, spec.options, spec.directory,
      Blob{spec.code},
      Blob{pack(spec.linking ? Json::array({spec.headers, *spec.linking}) : Json(spec.headers))});
  database_.run("REPLACE INTO aliases VALUES (?, ?)", alias.digest, id.text);
}

std::optional<Source> Store::source_of(std::string_view digest) const {
  Statement row = database_.query(
      "SELECT program, code, options, directory, headers FROM aliases JOIN sources USING (program) "
      "WHERE digest = ?",
      digest);
  if (!row.step()) return std::nullopt;
  const auto next = [&] { return std::string(row.text()); };
  Source source{{next()}, {CodeKind::source, next(), next(), next()}};
  if (row.is_empty()) return source;
  decoded(database_, [&] {
    const Json rest = unpack(row.text());
    (rest.is_array() ? rest.at(0) : rest).get_to(source.spec.headers);
    if (rest.is_array()) source.spec.linking = rest.at(1).get<Linking>();
  });
  return source;
}

std::vector<std::string> Store::alias_digests() const {
  std::vector<std::string> found;
  for (Statement row = database_.query("SELECT digest FROM aliases"); row.step();) {
    found.emplace_back(row.text());
  }
  return found;
}

}  // namespace lwstune
