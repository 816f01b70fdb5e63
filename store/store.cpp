#include "store/store.hpp"

#include "store/json.hpp"
#include "store/schema.hpp"

namespace lwstune {
namespace {

constexpr std::string_view result_columns =
    "program, device, config_id, kernel, global, baseline, has_offset, local, outcome, reason, "
    "level, split, trusted, stack, terms, baseline_ns, tuned_ns, gain_low, gain_high, pairs, "
    "cost_ns, launches, time_ns, capture_bytes, command, date, detail, extras";

int64_t seconds(Date date) {
  return date.time_since_epoch().count();
}

// Braces evaluate in order, which is the order of the columns.

Shape read_shape(Statement& row) {
  return {Size::parse(row.text()), Size::parse(row.text()), row.integer() != 0};
}

Verdict read_verdict(Statement& row) {
  return {parse_name<Outcome>(row.text()), parse_name<Reason>(row.text()),
          parse_name<Level>(row.text()), row.integer() != 0, row.integer() != 0};
}

Result read_result(Statement& row) {
  Result result;
  result.config.program.text = row.text();
  result.device.text = row.text();
  result.config_id.text = row.text();
  result.config.kernel = row.text();
  result.config.shape = read_shape(row);
  result.local = Size::parse(row.text());
  static_cast<Verdict&>(result) = read_verdict(row);
  result.stack = {row.count()};
  result.config.terms = row.text();
  result.comparison = {Duration(row.integer()), Duration(row.integer()), row.real(), row.real(),
                       static_cast<uint32_t>(row.count())};
  result.cost = Duration(row.integer());
  result.usage = {row.count(), Duration(row.integer())};
  result.capture_bytes = {row.count()};
  result.command = row.text();
  result.date = row.date();
  result.detail = row.text();
  if (const std::string_view extras = row.text(); !extras.empty())
    read_extras(Json::parse(extras), result);
  return result;
}

// A value that does not parse is damage, like a page that does not.
template <class Read>
auto decoded(const Database& database, const Read& read) {
  try {
    return read();
  } catch (const std::exception& error) {
    fail<DamageError>("the store {} is damaged ({}); run lwstune check --repair",
                      database.path().string(), error.what());
  }
}

// Covers the key too, so that a row that has moved is as bad as one that has changed.
std::string checksum(const DeviceId& device, const ProgramId& program, std::string_view answers,
                     std::string_view bytes) {
  return Hasher().add(device.text).add(program.text).add(answers).add(bytes).finish();
}

}  // namespace

Store Store::open(const fs::path& path) {
  Database database(path, Database::Access::write, default_patience);
  migrate(database);
  return Store(std::move(database));
}

Store Store::read(const fs::path& path, Duration patience) {
  std::error_code unreadable;
  const bool absent = !fs::exists(path, unreadable) && !unreadable;
  return read(absent ? Database::in_memory() : Database(path, Database::Access::read, patience));
}

Store Store::read(Database database) {
  if (schema_version(database) < migrations().size()) {
    database = database.copy_to_memory();
    migrate(database);
  }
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
  database_.run(fmt::format("REPLACE INTO results ({}) VALUES "
                            "(?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
                            result_columns),
                config.program.text, result.device.text, result.config_id.text, config.kernel,
                config.shape.global.text(), config.shape.baseline.text(), config.shape.has_offset,
                result.local.text(), name_of(result.outcome), name_of(result.reason),
                name_of(result.level), result.split, result.trusted, result.stack.count,
                config.terms, compared.baseline.count(), compared.tuned.count(), compared.gain_low,
                compared.gain_high, compared.pairs, result.cost.count(), result.usage.launches,
                result.usage.time.count(), result.capture_bytes.count, result.command,
                seconds(result.date), result.detail, extras.empty() ? "" : dump(extras));
}

std::optional<Result> Store::result(const DeviceId& device, const ConfigId& config) const {
  Statement row = database_.query(
      fmt::format("SELECT {} FROM results WHERE device = ? AND config_id = ?", result_columns),
      device.text, config.text);
  if (!row.step()) return std::nullopt;
  return decoded(database_, [&] { return read_result(row); });
}

std::vector<Result> Store::results_where(std::string_view condition, std::string_view value) const {
  std::vector<Result> found;
  const std::string sql = fmt::format("SELECT {} FROM results WHERE {}", result_columns, condition);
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

std::vector<Result> Store::results_of_program(const ProgramId& program) const {
  return results_where("program = ?", program.text);
}

std::vector<Result> Store::pending_of_command(std::string_view command) const {
  return results_where("outcome = 'pending' AND command = ?", command);
}

void Store::visit_choices(const ProgramId& program,
                          const std::function<void(const Choice&)>& visit) const {
  Statement row = database_.query(
      "SELECT device, kernel, global, baseline, has_offset, local, outcome, reason, level, split, "
      "trusted, stack, 1.0 * baseline_ns / tuned_ns FROM results "
      "WHERE program = ? AND outcome != 'pending' AND terms = ''",
      program.text);
  while (row.step()) {
    visit(decoded(database_, [&] {
      return Choice{row.text(),        row.text(),         read_shape(row), Size::parse(row.text()),
                    read_verdict(row), Bytes{row.count()}, row.real()};
    }));
  }
}

void Store::put(const DeviceId& device, const ConfigId& config, const Landscape& landscape) const {
  database_.run("REPLACE INTO landscapes VALUES (?, ?, ?)", device.text, config.text,
                dump(landscape));
}

std::optional<Landscape> Store::landscape(const DeviceId& device, const ConfigId& config) const {
  Statement row =
      database_.query("SELECT samples FROM landscapes WHERE device = ? AND config_id = ?",
                      device.text, config.text);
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
           "SELECT device, program, length(bytes), build_ns, date FROM binaries ORDER BY date");
       row.step();) {
    found.push_back({{std::string(row.text())},
                     {std::string(row.text())},
                     {row.count()},
                     Duration(row.integer()),
                     row.date()});
  }
  return found;
}

void Store::put(const Alias& alias) const {
  const auto& [id, spec] = alias.source;
  database_.run("REPLACE INTO sources VALUES (?, ?, ?, ?)", id.text, spec.options, spec.directory,
                Blob{spec.code});
  database_.run("REPLACE INTO aliases VALUES (?, ?)", alias.digest, id.text);
}

std::optional<Source> Store::source_of(std::string_view digest) const {
  Statement row = database_.query(
      "SELECT program, code, options, directory FROM aliases JOIN sources USING (program) "
      "WHERE digest = ?",
      digest);
  if (!row.step()) return std::nullopt;
  const auto next = [&] { return std::string(row.text()); };
  return Source{{next()}, {CodeKind::source, next(), next(), next()}};
}

std::vector<std::string> Store::alias_digests() const {
  std::vector<std::string> found;
  for (Statement row = database_.query("SELECT digest FROM aliases"); row.step();) {
    found.emplace_back(row.text());
  }
  return found;
}

}  // namespace lwstune
