// tests/data/store-v1.db was written by commit b6c9d5b; docs/store-format.md has the commands.
#include "common/opencl/program_id.hpp"
#include "store/database/acl_rows.hpp"
#include "store/database/check.hpp"
#include "store/formats/json.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

const fs::path fixture = source_dir / "tests/data/store-v1.db";

class FormatOne : public Scratch {
 protected:
  FormatOne() {
    write("store.db", read_file(fixture));
    fake("fast=4096");
  }

  void edit(const std::string& sql) const {
    Database(store_path, Database::Access::write, {}).script(sql);
  }

  // The fixture's device is the machine that wrote it. Its binaries stay with that one.
  void move_to_this_device() const {
    const std::string device = Json::parse(lwstune("devices --json").out).at(0)["id"];
    for (const char* table : {"results", "landscapes", "records"})
      edit(fmt::format("UPDATE {} SET device = '{}'", table, device));
    edit("UPDATE results SET stack = 0");
  }

  Result result_at(const std::string& kernel, const Size& global) const {
    for (const Result& result : Store::read(store_path).results_of_kernel(kernel)) {
      if (result.config.shape.global == global) return result;
    }
    fail("no result for {}", kernel);
  }
};

TEST_F(FormatOne, OpensWholeInPlaceAndMigrated) {
  for (const Store& old : {Store::read(fixture), store()}) {
    const DeviceId device = identify(old.devices().at(0));
    ASSERT_EQ(old.results().size(), 4);
    for (const Result& result : old.results()) {
      EXPECT_EQ(result.device, device);
      EXPECT_EQ(result.config.id(), result.config_id);
      EXPECT_TRUE(result.is_outdated());
      EXPECT_GT(old.landscape(device, result.config_id).value().launches(), 0);
      EXPECT_EQ(result.is_split(),
                result.config.kernel == "twist" && result.config.shape.global == Size{262139});
      EXPECT_TRUE(old.binary(
          device, result.candidate.variant ? result.candidate_program : result.config.program));
    }
    const Result variant = old.results_of_kernel("tiles").at(0);
    EXPECT_EQ(variant.candidate.parameters(), (Values{{"GROUP", 64}}));
    EXPECT_EQ(variant.candidate.local, Size{64});
    EXPECT_THAT(acl_rows(old, device),
                ElementsAre(AclRow{"conv", {4, 2, 1}, -1}, AclRow{"pool", {}, 0}));
    const Source source = old.source_of(old.alias_digests().at(0)).value();
    EXPECT_EQ(identify(source.spec).id, source.id);
  }
  EXPECT_THAT(check_store(fixture, false).problems, IsEmpty());
  EXPECT_THAT(check_store(store_path, false).problems, IsEmpty());
}

TEST_F(FormatOne, AppliesUnderRunButJustifiesNothingNew) {
  move_to_this_device();
  const std::string before = read_file(store_path);
  for (const char* scenario : {"plain", "sized 262139"}) {
    const Ran ran = lwstune("run --stats", host(scenario));
    EXPECT_THAT(ran.err, HasSubstr(" 1 hit"));
    EXPECT_EQ(ran.out, execute(host(scenario)).out);
  }
  EXPECT_THAT(lwstune("run --stats --nearest", host("sized 262144")).err,
              HasSubstr("0 hits, 2 misses"));
  EXPECT_TRUE(read_file(store_path) == before);
}

TEST_F(FormatOne, TheNextPassVerifiesASizeASplitAndAVariant) {
  move_to_this_device();
  for (const auto& [arguments, program, kernel, global] :
       {std::tuple<std::string, CommandLine, std::string, Size>{
            "tune", host("plain"), "twist", {262144}},
        {"tune", host("sized 262139"), "twist", {262139}},
        {"tune " + (source_dir / "tests/data/variant.json").native(), {}, "tiles", {262144}}}) {
    const Result old = result_at(kernel, global);
    const Ran ran = lwstune(arguments, program);
    EXPECT_THAT(ran.out + ran.err, HasSubstr("Verified 1 result"));
    EXPECT_EQ(result_at(kernel, global).candidate, old.candidate);
    EXPECT_FALSE(result_at(kernel, global).is_outdated());
  }
}

TEST_F(FormatOne, TheNextPassWithdrawsWhatTheChecksDoNotBearOut) {
  move_to_this_device();
  // As a hole in the old analysis would have left it: this kernel reads its global size.
  edit(
      "UPDATE results SET (outcome, reason, local, split) = ('tuned', '', '64', 1) WHERE kernel = "
      "'measure';"
      "UPDATE records SET value = replace(value, 'false', 'true') WHERE kind = 'proof'");
  expect_invisible(host("sized 262139"));
  EXPECT_EQ(result_of("measure").outcome, Outcome::baseline_best);
}

}  // namespace

}  // namespace lwstune
