#include "store/checkup.hpp"

#include <set>

#include "store/acl_table.hpp"
#include "store/records.hpp"
#include "store/schema.hpp"
#include "store/store.hpp"

namespace lwstune {
namespace {

using Key = std::pair<std::string, std::string>;

// Copies what is sound from a store that may be damaged, and says what is not.
class Salvage {
 public:
  Salvage(const Store& from, const Store& into) : from_(from), into_(into) {}

  Checkup run() {
    attempt("the file", [&] {
      for (Statement row = from_.database().query("PRAGMA integrity_check(3)"); row.step();) {
        if (const std::string_view verdict = row.text(); verdict != "ok") fail("{:.200}", verdict);
      }
    });
    attempt("the devices", [&] {
      for (const DeviceFacts& device : from_.devices()) into_.put(device);
    });
    copy("results", "device", "config_id", &Salvage::copy_result);
    copy("landscapes", "device", "config_id", &Salvage::copy_landscape);
    copy("binaries", "device", "program", &Salvage::copy_binary);
    copy("aliases", "digest", "digest", &Salvage::copy_alias);
    copy("acl_rows", "device", "device", &Salvage::copy_acl_rows);
    copy("records", "device", "device", &Salvage::copy_records);
    return checkup_;
  }

 private:
  template <class Step>
  void attempt(std::string_view what, const Step& step) {
    try {
      step();
    } catch (const Error& error) {
      std::string_view why = error.what();
      why = why.substr(0, why.find("; run lwstune"));
      checkup_.problems.push_back(fmt::format("{}: {}", what, why));
    }
  }

  // A bad page ends a scan, so keys are gathered from both ends of the index, and from the table.
  void copy(std::string_view table, std::string_view first, std::string_view second,
            void (Salvage::*copy_row)(const Key&)) {
    std::set<Key> keys;
    for (const char* order : {"ORDER BY 1, 2", "ORDER BY 1 DESC, 2 DESC", "NOT INDEXED"}) {
      try {
        const std::string sql =
            fmt::format("SELECT {}, {} FROM {} {}", first, second, table, order);
        for (Statement row = from_.database().query(sql); row.step();) {
          keys.insert(Key{row.text(), row.text()});
        }
      } catch (const Error&) {
        continue;  // The integrity check has named the page.
      }
    }
    for (const Key& key : keys) {
      attempt(fmt::format("{} {} {}", table, key.first, key.second),
              [&] { (this->*copy_row)(key); });
    }
  }

  void copy_result(const Key& key) {
    const auto result = from_.result({key.first}, {key.second});
    if (!result) fail("its index entry is lost");
    if (!result->has_own_id() && result->config.id() != result->config_id)
      fail("it does not match its config id");
    if (!result->is_coherent()) fail("its size does not divide its range");
    into_.put(*result);
    ++checkup_.results;
  }

  void copy_landscape(const Key& key) {
    if (const auto found = from_.landscape({key.first}, {key.second})) {
      into_.put({key.first}, {key.second}, *found);
    }
  }

  void copy_binary(const Key& key) {
    const auto found = from_.binary({key.first}, {key.second});
    if (!found) fail("its index entry is lost");
    into_.put(DeviceId{key.first}, ProgramId{key.second}, *found);
    ++checkup_.binaries;
  }

  void copy_alias(const Key& key) {
    if (auto source = from_.source_of(key.first)) into_.put(Alias{key.first, std::move(*source)});
  }

  void copy_acl_rows(const Key& key) {
    put_acl_rows(into_, {key.first}, acl_rows(from_, {key.first}));
  }

  void copy_records(const Key& key) {
    for (const Record& record : all_records(from_, {key.first})) put_record(into_, record);
  }

  const Store& from_;
  const Store& into_;
  Checkup checkup_;
};

}  // namespace

Checkup check_store(const fs::path& file, bool repair) {
  if (!fs::exists(file)) fail("there is no store at {}", file.string());
  Database database(file, repair ? Database::Access::write : Database::Access::read,
                    Store::default_patience);
  // Without this SQLite will not read any of a file that is shorter than its header says.
  database.script("PRAGMA writable_schema = ON");
  const bool is_current = schema_version(database) == migrations().size();
  const Store from = is_current ? Store(database) : Store::read(file);
  const ScratchFolder scratch(repair ? fs::absolute(file).parent_path()
                                     : fs::temp_directory_path());
  const Store into = Store::open(scratch.path() / "store.db");
  // Keeps writers out, so that nothing is committed to a file that is about to be replaced.
  std::optional<Transaction> lock;
  if (repair) lock.emplace(database);
  Transaction transaction(into.database());
  Checkup checkup = Salvage(from, into).run();
  if (!repair || checkup.problems.empty()) return checkup;
  transaction.commit();
  const fs::path real = fs::canonical(file);
  fs::permissions(into.database().path(), fs::status(real).permissions());
  fs::rename(real, damaged_copy(file));
  fs::rename(into.database().path(), real);
  return checkup;
}

}  // namespace lwstune
