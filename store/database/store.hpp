#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "common/device.hpp"
#include "common/landscape.hpp"
#include "common/program.hpp"
#include "common/result.hpp"
#include "store/database/sqlite.hpp"

namespace lwstune {

// The part of a result that a host needs. The views are valid only during the `visit` callback.
struct Choice {
  std::string_view device;
  std::string_view kernel;
  Shape shape;
  Verdict verdict;
  double gain = 1;
  Size span_start;  // For a rule.
  // For a result with guards, which comes right after its configuration's result without.
  std::string_view guards;
  std::string_view config_id;
};

struct BinaryEntry {
  DeviceId device;
  ProgramId program;
  Bytes size;
  Duration build_time{};
  Date date{};
  bool is_superseded = false;
};

// A source, and the id that it had when a host built it.
struct Source {
  ProgramId id;
  ProgramSpec spec;
};

// Links a binary that a host read with clGetProgramInfo, by digest, to its source. The source is
// then known when a host loads that binary from its own cache.
struct Alias {
  std::string digest;
  Source source;
};

// Guards as the `guards` column stores them: JSON, or empty for none.
std::string guards_text(const Guards& guards);
Guards parse_guards(std::string_view text);

// One SQLite file of results and binaries. Not for several threads at once.
class Store {
 public:
  static constexpr Duration default_lock_timeout = std::chrono::seconds(30);

  // Creates or migrates the file.
  static Store open(const fs::path& path);
  // Never changes the file. One that does not exist reads as empty.
  static Store read(const fs::path& path, Duration lock_timeout = default_lock_timeout);
  // A database of an earlier version reads as a current one, but cannot be written.
  static Store read(Database database);
  // Takes the database as it is, unchecked.
  explicit Store(Database database) : database_(std::move(database)) {}

  const Database& database() const { return database_; }
  Bytes size() const;

  void put(const DeviceFacts& device, Date seen = today()) const;
  std::vector<DeviceFacts> devices() const;

  // Unless it is pending, it also takes the place of the result under its `Config::old_id`.
  void put(const Result& result) const;
  std::optional<Result> result(const DeviceId& device, const ConfigId& config,
                               const Guards& guards = {}) const;
  std::vector<Result> results() const;
  // A configuration's results that have guards.
  std::vector<Result> guarded_results(const DeviceId& device, const ConfigId& config) const;
  // With their landscapes.
  void remove_guarded(const DeviceId& device, const ConfigId& config) const;
  void remove(const Result& result) const;
  std::vector<Result> results_of_kernel(std::string_view kernel) const;
  std::vector<Result> rules_of_kernel(std::string_view kernel) const;
  std::vector<Result> results_of_program(const ProgramId& program) const;

  std::vector<Result> superseded_results() const;
  std::vector<Result> results_of_command(std::string_view command) const;
  // Every result that has these terms and is not pending. Empty terms include rules. Those of the
  // kernels come first, and then those that have only their program's id.
  void visit_choices(const std::vector<KernelId>& kernels, const std::set<ProgramId>& programs,
                     std::string_view terms, const std::function<void(const Choice&)>& visit) const;

  void put(const DeviceId& device, const ConfigId& config, const Landscape& landscape,
           const Guards& guards = {}) const;
  std::optional<Landscape> landscape(const DeviceId& device, const ConfigId& config,
                                     const Guards& guards = {}) const;

  void put(const DeviceId& device, const ProgramId& program, const Binary& binary,
           Date date = today()) const;
  // Throws DamageError if the checksum is wrong.
  std::optional<Binary> binary(const DeviceId& device, const ProgramId& program) const;
  std::vector<BinaryEntry> binaries() const;

  void put(const Alias& alias) const;
  std::optional<Source> source_of(std::string_view digest) const;
  std::vector<std::string> alias_digests() const;

 private:
  std::vector<Result> results_where(std::string_view condition, std::string_view value) const;

  Database database_;
};

}  // namespace lwstune
