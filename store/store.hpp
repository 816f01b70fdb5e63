#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/device.hpp"
#include "core/landscape.hpp"
#include "core/program.hpp"
#include "core/result.hpp"
#include "store/sqlite.hpp"

namespace lwstune {

// The part of a result that a host needs. The text lasts for the visit.
struct Choice {
  std::string_view device;
  std::string_view kernel;
  Shape shape;
  Size local;
  Verdict verdict;
  Bytes stack;
  double gain = 1;
};

struct BinaryEntry {
  DeviceId device;
  ProgramId program;
  Bytes size;
  Duration build_time{};
  Date date{};
};

// A source, and the id that it had when a host built it.
struct Source {
  ProgramId id;
  ProgramSpec spec;
};

// What a binary that a host read back was built from.
struct Alias {
  std::string digest;
  Source source;
};

// One SQLite file of results and binaries. Not for several threads at once.
class Store {
 public:
  static constexpr Duration default_patience = std::chrono::seconds(30);

  // Creates or migrates the file.
  static Store open(const fs::path& path);
  // Never changes the file. One that does not exist reads as empty.
  static Store read(const fs::path& path, Duration patience = default_patience);
  // Migrates a copy in memory if the database is of an earlier version.
  static Store read(Database database);
  // Takes the database as it is, unchecked.
  explicit Store(Database database) : database_(std::move(database)) {}

  const Database& database() const { return database_; }
  Bytes size() const;

  void put(const DeviceFacts& device, Date seen = today()) const;
  std::vector<DeviceFacts> devices() const;

  void put(const Result& result) const;
  std::optional<Result> result(const DeviceId& device, const ConfigId& config) const;
  std::vector<Result> results() const;
  std::vector<Result> results_of_kernel(std::string_view kernel) const;
  std::vector<Result> results_of_program(const ProgramId& program) const;
  std::vector<Result> pending_of_command(std::string_view command) const;
  // Every result of a program that is not pending and has no terms.
  void visit_choices(const ProgramId& program,
                     const std::function<void(const Choice&)>& visit) const;

  void put(const DeviceId& device, const ConfigId& config, const Landscape& landscape) const;
  std::optional<Landscape> landscape(const DeviceId& device, const ConfigId& config) const;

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
