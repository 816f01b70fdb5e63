#include "store/formats/acl_file.hpp"
#include "store/formats/json.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

class Shipping : public Scratch {
 protected:
  static void fill(const Store& into, const std::string& kernel,
                   const DeviceFacts& device = some_device(), Date date = today()) {
    Result result = some_result(kernel, device);
    result.config.program = {kernel};
    result.config_id = result.config.id();
    result.date = date;
    into.put(device);
    into.put(result);
    into.put(
        device.id, result.config_id,
        {256, 32, {{{}, Status::ok, {Duration(20010)}}, {{{16}}, Status::ok, {Duration(10000)}}}});
    into.put(device.id, result.config.program, Binary{std::string(100'000, 'b')}, date);
  }
};

TEST_F(Shipping, AnExportServesAnotherMachineFromUnderItsOwnStore) {
  lwstune("tune", host("plain"));
  EXPECT_THAT(lwstune("export shipped.db").out, HasSubstr("1 result and 1 binary"));
  variables["LWSTUNE_STORE"] = path("new.db");
  variables["LWSTUNE_SHIPPED_STORE"] = "shipped.db";
  EXPECT_THAT(lwstune("run --stats", host("plain")).err,
              testing::AllOf(HasSubstr("1 hit"), HasSubstr("1 served")));
  EXPECT_THAT(lwstune("tune", host("plain")).err, HasSubstr("Swept 0 launches and stored 0"));
  EXPECT_THAT(lwstune("list").out, HasSubstr("twist"));
}

TEST_F(Shipping, AnExportCanBeFiltered) {
  fill(store(), "blur");
  fill(store(), "sum");
  fill(store(), "blur", some_device("Other GPU"));
  lwstune("export out.db --device other --kernel blu --no-binaries --no-landscapes");
  const Store out = Store::read(path("out.db"));
  ASSERT_EQ(out.results().size(), 1);
  EXPECT_EQ(out.results()[0].device, some_device("Other GPU").id);
  EXPECT_THAT(out.binaries(), IsEmpty());
  EXPECT_EQ(out.database().number("SELECT count(*) FROM landscapes"), 0);
  EXPECT_THAT(lwstune("export store.db").err, HasSubstr("is the store itself"));
}

TEST_F(Shipping, AnExportReplacesOnlyAnEarlierOne) {
  fill(store(), "blur");
  for (const char* name : {"notes.txt", "workload.json"}) {
    write(name, "{}");
    EXPECT_THAT(lwstune(std::string("export ") + name).err, HasSubstr("is not an earlier export"));
    EXPECT_EQ(read_file(path(name)), "{}");
  }
  for (int round = 0; round < 2; ++round) EXPECT_EQ(lwstune("export out.db").status, 0);
  EXPECT_THAT(lwstune("export out.db --kernel misspelt").err, HasSubstr("no result matches"));
  EXPECT_EQ(Store::read(path("out.db")).results().size(), 1);
}

TEST_F(Shipping, ImportTakesTheBetterSupportedAndBinariesOnlyWhenAsked) {
  const Store theirs = Store::open(path("theirs.db"));
  fill(theirs, "new");
  for (const auto& [kernel, level] : {std::pair{"wider", Level::wide}, {"narrower", Level::fast}}) {
    Result result = some_result(kernel);
    store().put(result);
    result.level = level;
    result.candidate.local = {64};
    theirs.put(result);
  }
  EXPECT_THAT(lwstune("import theirs.db").out,
              testing::AllOf(HasSubstr("1 added, 1 replaced by better-supported ones, 1 kept"),
                             HasSubstr("pass --binaries")));
  EXPECT_EQ(result_of("wider").candidate.local, Size{64});
  EXPECT_EQ(result_of("narrower").candidate.local, Size{16});
  EXPECT_THAT(store().binaries(), IsEmpty());
  lwstune("import theirs.db --binaries");
  EXPECT_EQ(store().binaries().size(), 1);
}

TEST_F(Shipping, PruneGoesByAgeDeviceAndSize) {
  fill(store(), "old", some_device(), today() - std::chrono::days(40));
  fill(store(), "elsewhere", some_device("Other GPU"));
  fill(store(), "recent");
  EXPECT_THAT(lwstune("prune --older-than 30d --dry-run").out,
              HasSubstr("Would remove 1 result, 1 landscape and 1 binary"));
  EXPECT_EQ(results().size(), 3);
  EXPECT_THAT(lwstune("prune --older-than 30").err, HasSubstr("needs a unit"));
  EXPECT_THAT(lwstune("prune --max-size 100").err, HasSubstr("needs a unit"));
  lwstune("prune --older-than 30d --device other");
  EXPECT_EQ(results().size(), 3);
  EXPECT_THAT(lwstune("prune --kernel old").out, HasSubstr("1 result, 1 landscape and 0 binaries"));
  lwstune("prune --device other");
  EXPECT_EQ(results().size(), 1);
  lwstune("prune --max-size 100K");
  EXPECT_LE(fs::file_size(store_path), 100 << 10);
  EXPECT_EQ(result_of("recent").candidate.local, Size{16});
}

TEST_F(Shipping, TheSizeCapHoldsByItself) {
  for (const char* kernel : {"a", "b", "c", "d"}) fill(store(), kernel);
  lwstune("tune --store-limit 300K", host("plain"));
  EXPECT_LE(fs::file_size(store_path), 300 << 10);
  EXPECT_EQ(results().size(), 5);
}

TEST_F(Shipping, RepairDropsOnlyWhatIsDamaged) {
  fill(store(), "sound");
  fill(store(), "hurt");
  EXPECT_EQ(lwstune("check").out, "The store is whole: 2 results and 2 binaries.\n");
  store().database().run("UPDATE binaries SET bytes = 'x' WHERE program = 'hurt'");
  EXPECT_EQ(lwstune("check").status, 1);
  EXPECT_THAT(lwstune("check --repair").out, HasSubstr("keeping 2 results and 1 binary"));
  fs::resize_file(store_path, fs::file_size(store_path) - 8192);
  EXPECT_THAT(lwstune("check --repair").out, HasSubstr("keeping 2 results"));
  EXPECT_EQ(lwstune("check").status, 0);
}

TEST_F(Shipping, AStoredLandscapeCanBeReplayed) {
  fill(store(), "blur");
  lwstune("export recording.json");
  const Json found = Json::parse(lwstune("replay recording.json --json").out).at(0);
  EXPECT_EQ(found["local"], Json::array({16}));
  EXPECT_EQ(found["candidates"], 2);
}

TEST_F(Shipping, AnAclFileKeepsItsFifthColumnAndFirstDuplicate) {
  write(
      "acl.csv",
      "\xef\xbb\xbflws wbsm\r\n\r\n conv_G76_MP10 ; 1;6 ;2;-1\r\nnull;0;0;0;0\r\nnull;4;4;4;4\r\n");
  EXPECT_THAT(lwstune("import acl.csv").out, HasSubstr("Imported 2 ACL rows"));
  lwstune("export new.csv");
  EXPECT_EQ(read_file(path("new.csv")), "lws wbsm\nconv_G76_MP10;1;6;2;-1\nnull;0;0;0;0\n");
  lwstune("export old.txt --format acl-2018");
  EXPECT_EQ(read_file(path("old.txt")), "conv_G76_MP10;1;6;2\nnull;0;0;0\n");
  EXPECT_EQ(parse_acl(read_file(path("old.txt"))).at(0), (AclRow{"conv_G76_MP10", {1, 6, 2}}));
}

TEST_F(Shipping, ABadAclRowIsNamedAndNothingIsImported) {
  for (const std::string row : {"b;1;2", "b;1;x;1", "b;0;1;1", ";1;1;1", "b;1;1;1;1", "b;-1;1;1"}) {
    write("acl.csv", "lws\na;1;1;1\n\n" + row);
    EXPECT_THAT(lwstune("import acl.csv").err, HasSubstr("line 4: ")) << row;
    EXPECT_FALSE(fs::exists(store_path));
  }
}

}  // namespace
}  // namespace lwstune
