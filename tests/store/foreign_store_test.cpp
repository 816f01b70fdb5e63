#include <sys/stat.h>
#include <fstream>

#include "common/text.hpp"
#include "store/database/acl_rows.hpp"
#include "store/database/check.hpp"
#include "store/database/records.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

class ForeignStores : public Scratch {
 protected:
  ForeignStores() {
    const Store theirs = Store::open(path("theirs.db"));
    theirs.put(some_device());
    for (const char* kernel : {"a", "b"}) theirs.put(some_result(kernel));
  }
  void edit(const std::string& sql) const {
    Database(path("theirs.db"), Database::Access::write, {}).script(sql);
  }
};

TEST_F(ForeignStores, AJournalCannotDeleteAnotherFile) {
  const std::string magic = "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7";
  const std::string victim = write("thesis.txt", "years of work");
  write("theirs.db-journal",
        magic + std::string(1024, '\0') + victim + std::string(8, '\0') + magic);
  fs::create_symlink("theirs.db", path("link.db"));
  for (const char* arguments : {"list --store theirs.db", "list --store link.db",
                                "import theirs.db", "check --store theirs.db"})
    EXPECT_THAT(lwstune(arguments).err, HasSubstr("was not written by lwstune")) << arguments;
  EXPECT_EQ(read_file(victim), "years of work");
}

TEST_F(ForeignStores, AViewOrAPipeNeverHangsTheHost) {
  edit(
      "DROP TABLE binaries; CREATE VIEW binaries AS WITH RECURSIVE endless(device) AS (SELECT 1 "
      "UNION ALL SELECT 1 FROM endless) SELECT * FROM endless");
  mkfifo(path("pipe.db").c_str(), 0600);
  for (const auto& [file, message] : {std::pair{"theirs.db", "a schema that is not lwstune's"},
                                      {"pipe.db", "not a regular file"}}) {
    const Ran ran = lwstune(fmt::format("run --shipped-store {}", file), host("plain"));
    EXPECT_EQ(ran.out, execute(host("plain")).out);
    EXPECT_THAT(ran.err, HasSubstr(message));
  }
  EXPECT_EQ(lwstune("check --store theirs.db").status, 1);
  EXPECT_THAT(lwstune("check --repair --store theirs.db").out, HasSubstr("keeping 2 results"));
}

TEST_F(ForeignStores, BringSourcesAndAnalysesOnlyWithBinaries) {
  const Result result = some_result("a");
  Store::open(path("theirs.db"))
      .put(Alias{"digest", {result.config.program, {.code = "kernel void a() {}"}}});
  put_analysis(Store::open(path("theirs.db")), result.device, result.config,
               {.absent = {Fact::cooperates}});
  for (const bool trusts : {false, true}) {
    lwstune(trusts ? "import theirs.db --binaries" : "import theirs.db");
    EXPECT_EQ(store().source_of("digest").has_value(), trusts);
    EXPECT_EQ(find_analysis(store(), result.device, result.config).has_value(), trusts);
  }
}

TEST_F(ForeignStores, OneImpossibleRowStopsTheWholeImport) {
  const std::string sound = read_file(path("theirs.db"));
  for (const char* change : {"local = '7'", "local = '0'", "global = '4'", "tuned_ns = -1",
                             "reason = 'no-gain'", "level = 'best'"}) {
    write("theirs.db", sound);
    edit(fmt::format("UPDATE results SET {} WHERE kernel = 'b'", change));
    EXPECT_THAT(lwstune("import theirs.db").err, HasSubstr("is damaged")) << change;
    EXPECT_THAT(results(), IsEmpty()) << change;
    EXPECT_THAT(lwstune("check --repair --store theirs.db").out, HasSubstr("keeping 1 result "))
        << change;
  }
}

TEST_F(ForeignStores, NeverPushOutTheUsersOwnResults) {
  store().put(some_result("own"));
  std::string rows;
  for (int row = 0; row < 5000; ++row)
    rows += fmt::format("an_id_that_takes_some_room_{};1;1;1\n", row);
  write("acl.csv", rows);
  EXPECT_THAT(lwstune("import acl.csv --store-limit 200K").err, HasSubstr("Nothing was imported"));
  lwstune("import acl.csv");
  EXPECT_THAT(lwstune("prune --max-size 200K").err, HasSubstr("nothing was removed"));
  EXPECT_EQ(results().size(), 1);
  EXPECT_THAT(lwstune("prune --kernel an_id").out, HasSubstr("5000 ACL rows"));
}

TEST_F(ForeignStores, ASecondRepairKeepsTheFirstOnesCopy) {
  for (const char* kernel : {"a", "b"}) {
    edit(fmt::format("UPDATE results SET local = 'x' WHERE kernel = '{}'", kernel));
    lwstune("check --repair --store theirs.db");
  }
  EXPECT_TRUE(fs::exists(path("theirs.db.damaged")));
  EXPECT_TRUE(fs::exists(path("theirs.db.damaged-2")));
}

}  // namespace

}  // namespace lwstune
