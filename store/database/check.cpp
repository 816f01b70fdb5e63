#include "store/database/check.hpp"

#include <set>

#include "store/database/acl_rows.hpp"
#include "store/database/records.hpp"
#include "store/database/schema.hpp"
#include "store/database/store.hpp"
#include "store/database/validate.hpp"
#include "store/formats/json.hpp"

namespace lwstune {
namespace {

// The columns of a primary key; those that a table lacks are empty.
using Key = std::array<std::string, 3>;

// Copies the intact rows of a possibly damaged store into a new one, and reports the rest.
class Salvage {
 public:
  Salvage(const Store& from, const Store& into) : from_(from), into_(into) {}

  CheckReport run(const std::string& refusal) {
    if (!refusal.empty()) attempt("the schema", [&] { fail("{}", refusal); });
    attempt("the file", [&] {
      for (Statement row = from_.database().query("PRAGMA integrity_check(3)"); row.step();) {
        if (const std::string_view verdict = row.text(); verdict != "ok") fail("{:.200}", verdict);
      }
    });
    copy("devices", "id, '', ''", &Salvage::copy_device);
    copy("results", "device, config_id, guards", &Salvage::copy_result);
    copy("landscapes", "device, config_id, guards", &Salvage::copy_landscape);
    copy("binaries", "device, program, ''", &Salvage::copy_binary);
    copy("aliases", "digest, '', ''", &Salvage::copy_alias);
    copy("acl_rows", "device, id, ''", &Salvage::copy_acl_row);
    copy("records", "device, kind, name", &Salvage::copy_record);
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
    std::vector<Key> keys;  // In the table's order, as far as that can be read.
    std::set<Key> seen;
    std::string trouble;
    for (const char* order : {"NOT INDEXED", "ORDER BY 1, 2", "ORDER BY 1 DESC, 2 DESC"}) {
      try {
        const std::string sql = fmt::format("SELECT {} FROM {} {}", columns, table, order);
        for (Statement row = from_.database().query(sql); row.step();) {
          const Key key{std::string(row.text()), std::string(row.text()), std::string(row.text())};
          if (seen.insert(key).second) keys.push_back(key);
        }
      } catch (const Error& error) {
        trouble = error.what();
      }
    }
    if (!trouble.empty()) attempt(table, [&] { fail("{}", trouble); });
    for (const Key& key : keys) {
      attempt(fmt::format("{} {} {}", table, key[0], key[1]), [&] { (this->*copy_row)(key); });
    }
  }

  void copy_device(const Key& key) {
    Statement row = from_.database().query("SELECT facts, date FROM devices WHERE id = ?", key[0]);
    if (!row.step()) fail("its index entry is lost");
    const auto facts = Json::parse(row.text()).get<DeviceFacts>();
    if (facts.id.text != key[0]) fail("its facts are another device's");
    into_.put(facts, row.date());
  }

  void copy_result(const Key& key) {
    const auto result = from_.result({key[0]}, {key[1]}, parse_guards(key[2]));
    if (!result) fail("its index entry is lost");
    validate(*result);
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

  void copy_acl_row(const Key& key) {
    const std::vector<AclRow> rows = acl_rows(from_, {key[0]}, key[1]);
    if (rows.empty()) fail("its index entry is lost");
    validate(rows.front());
    put_acl_rows(into_, {key[0]}, rows);
  }

  void copy_record(const Key& key) {
    const auto record = find_record(from_, {key[0]}, parse_name<RecordKind>(key[1]), key[2]);
    if (!record) fail("its index entry is lost");
    put_record(into_, *record);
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
  // First as every other command opens it, on a connection of its own.
  std::string refusal;
  try {
    Store::read(file);
  } catch (const DamageError& error) {
    refusal = error.what();
  }
  database.read_despite_damage();
  const size_t version = schema_version(database);
  if (version == 1) view_as_current(database);
  const Store from = version == 0 ? Store::read(Database::in_memory()) : Store(database);
  const ScratchFolder scratch(repair ? fs::absolute(file).parent_path()
                                     : fs::temp_directory_path());
  const Store into = Store::open(scratch.path() / "store.db");
  // Keeps writers out, so that nothing is committed to a file that is about to be replaced.
  std::optional<Transaction> lock;
  if (repair) lock.emplace(database);
  Transaction transaction(into.database());
  CheckReport report = Salvage(from, into).run(refusal);
  if (!repair || report.problems.empty()) return report;
  transaction.commit();
  const fs::path real = fs::canonical(file);
  fs::permissions(into.database().path(), fs::status(real).permissions());
  // Under a name that no earlier repair has used, and without a moment in which there is no store.
  report.old_file = file.native() + ".damaged";
  for (int number = 2; fs::exists(fs::symlink_status(report.old_file)); ++number)
    report.old_file = fmt::format("{}.damaged-{}", file.string(), number);
  std::error_code cannot_link;
  fs::create_hard_link(real, report.old_file, cannot_link);
  if (cannot_link) fs::rename(real, report.old_file);
  fs::rename(into.database().path(), real);
  return report;
}

}  // namespace lwstune
