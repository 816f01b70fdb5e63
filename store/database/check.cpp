#include "store/database/check.hpp"

#include <set>

#include "store/database/acl_rows.hpp"
#include "store/database/records.hpp"
#include "store/database/schema.hpp"
#include "store/database/store.hpp"

namespace lwstune {
namespace {

// The columns of a primary key; those that a table lacks are empty.
using Key = std::array<std::string, 3>;

// Copies the intact rows of a possibly damaged store into a new one, and reports the rest.
class Salvage {
 public:
  Salvage(const Store& from, const Store& into) : from_(from), into_(into) {}

  CheckReport run() {
    attempt("the file", [&] {
      for (Statement row = from_.database().query("PRAGMA integrity_check(3)"); row.step();) {
        if (const std::string_view verdict = row.text(); verdict != "ok") fail("{:.200}", verdict);
      }
    });
    attempt("the devices", [&] {
      for (const DeviceFacts& device : from_.devices()) into_.put(device);
    });
    copy("results", "device, config_id, guards", &Salvage::copy_result);
    copy("landscapes", "device, config_id, guards", &Salvage::copy_landscape);
    copy("binaries", "device, program, ''", &Salvage::copy_binary);
    copy("aliases", "digest, '', ''", &Salvage::copy_alias);
    copy("acl_rows", "device, '', ''", &Salvage::copy_acl_rows);
    copy("records", "device, '', ''", &Salvage::copy_records);
    return report_;
  }

 private:
  template <class Step>
  void attempt(std::string_view what, const Step& step) {
    try {
      step();
    } catch (const std::exception& error) {
      std::string_view why = error.what();
      why = why.substr(0, why.find("; run lwstune"));
      report_.problems.push_back(fmt::format("{}: {}", what, why));
    }
  }

  // A bad page ends a scan, so keys are gathered from both ends of the index, and from the table.
  void copy(std::string_view table, std::string_view columns,
            void (Salvage::*copy_row)(const Key&)) {
    std::set<Key> keys;
    for (const char* order : {"ORDER BY 1, 2", "ORDER BY 1 DESC, 2 DESC", "NOT INDEXED"}) {
      try {
        const std::string sql = fmt::format("SELECT {} FROM {} {}", columns, table, order);
        for (Statement row = from_.database().query(sql); row.step();) {
          keys.insert(
              Key{std::string(row.text()), std::string(row.text()), std::string(row.text())});
        }
      } catch (const Error&) {
        continue;  // The integrity check has already reported the bad page.
      }
    }
    for (const Key& key : keys) {
      attempt(fmt::format("{} {} {}", table, key[0], key[1]), [&] { (this->*copy_row)(key); });
    }
  }

  void copy_result(const Key& key) {
    const auto result = from_.result({key[0]}, {key[1]}, parse_guards(key[2]));
    if (!result) fail("its index entry is lost");
    if (!result->has_own_id() && result->config.id() != result->config_id)
      fail("it does not match its config id");
    if (!result->is_coherent()) fail("its size does not divide its range");
    into_.put(*result);
    ++report_.results;
  }

  void copy_landscape(const Key& key) {
    if (const auto found = from_.landscape({key[0]}, {key[1]}, parse_guards(key[2]))) {
      into_.put({key[0]}, {key[1]}, *found, parse_guards(key[2]));
    }
  }

  void copy_binary(const Key& key) {
    const auto found = from_.binary({key[0]}, {key[1]});
    if (!found) fail("its index entry is lost");
    into_.put(DeviceId{key[0]}, ProgramId{key[1]}, *found);
    ++report_.binaries;
  }

  void copy_alias(const Key& key) {
    if (auto source = from_.source_of(key[0])) into_.put(Alias{key[0], std::move(*source)});
  }

  void copy_acl_rows(const Key& key) { put_acl_rows(into_, {key[0]}, acl_rows(from_, {key[0]})); }

  void copy_records(const Key& key) {
    for (const Record& record : all_records(from_, {key[0]})) put_record(into_, record);
  }

  const Store& from_;
  const Store& into_;
  CheckReport report_;
};

}  // namespace

CheckReport check_store(const fs::path& file, bool repair) {
  if (!fs::exists(file)) fail("there is no store at {}", file.string());
  Database database(file, repair ? Database::Access::write : Database::Access::read,
                    Store::default_lock_timeout);
  // Without this SQLite will not read any of a file that is shorter than its header says.
  database.script("PRAGMA writable_schema = ON");
  const Store from = Store::read(database);
  const ScratchFolder scratch(repair ? fs::absolute(file).parent_path()
                                     : fs::temp_directory_path());
  const Store into = Store::open(scratch.path() / "store.db");
  // Keeps writers out, so that nothing is committed to a file that is about to be replaced.
  std::optional<Transaction> lock;
  if (repair) lock.emplace(database);
  Transaction transaction(into.database());
  CheckReport report = Salvage(from, into).run();
  if (!repair || report.problems.empty()) return report;
  transaction.commit();
  const fs::path real = fs::canonical(file);
  fs::permissions(into.database().path(), fs::status(real).permissions());
  fs::rename(real, damaged_copy(file));
  fs::rename(into.database().path(), real);
  return report;
}

}  // namespace lwstune
