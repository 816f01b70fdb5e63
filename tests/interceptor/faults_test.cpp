#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "common/random.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

class DriverFault : public Scratch {
 protected:
  // The fault befalls the size that is timed as fastest, which the level `wide` is sure to try.
  Status outcome_of(const std::string& fault) {
    fake("fast=256 " + fault + "=256");
    EXPECT_THAT(
        expect_invisible(host("plain"),
                         fault == "hang" ? "--level wide --candidate-timeout 15s" : "--level wide"),
        HasSubstr("1 hit"));
    const Result result = result_of("twist");
    EXPECT_NE(result.candidate.local, Size{256});
    return store().landscape(result.device, result.config_id)->at({{256}}).status;
  }
};

TEST_F(DriverFault, ARefusedSizeNeverWins) {
  EXPECT_EQ(outcome_of("refuse"), Status::refused);
}
TEST_F(DriverFault, AFastButWrongSizeNeverWins) {
  EXPECT_EQ(outcome_of("wrong"), Status::wrong);
}
TEST_F(DriverFault, ZeroTimestampsNeverWin) {
  EXPECT_EQ(outcome_of("untimed"), Status::untimed);
}
TEST_F(DriverFault, ReversedTimestampsNeverWin) {
  EXPECT_EQ(outcome_of("reversed"), Status::untimed);
}
TEST_F(DriverFault, ACrashBarsItsSize) {
  EXPECT_EQ(outcome_of("crash"), Status::crashed);
}
TEST_F(DriverFault, AHangBarsItsSize) {
  EXPECT_EQ(outcome_of("hang"), Status::hung);
}
TEST_F(DriverFault, ALostDeviceBarsItsSize) {
  EXPECT_EQ(outcome_of("lose"), Status::crashed);
}

TEST_F(DriverFault, ADriverWithoutATimerIsNamed) {
  fake("untimed=all");
  expect_invisible(host("plain"));
  EXPECT_EQ(result_of("twist").reason, Reason::no_timer);
}

TEST_F(DriverFault, RunningOutOfMemoryCostsOnlyTheCapture) {
  fake("memory=1000");
  expect_invisible(host("buffers"));
  EXPECT_EQ(result_of("blend").reason, Reason::not_captured);
}

TEST_F(DriverFault, AStoredSizeThatIsRefusedFallsBackWithOneWarning) {
  fake("");
  force(host("scalars"), {64});
  fake("refuse=64");
  const Ran ran = lwstune("run", host("scalars"));
  EXPECT_EQ(ran.out, execute(host("scalars")).out);
  EXPECT_THAT(ran.err, HasSubstr("refused a stored size"));
  EXPECT_EQ(std::ranges::count(ran.err, '\n'), 1);
}

TEST_F(DriverFault, AnUpdateMakesEverythingAMissUntilPruned) {
  fake("version=1");
  lwstune("tune", host("plain"));
  EXPECT_THAT(lwstune("prune --stale").out, HasSubstr("Removed 0 results"));
  fake("version=2");
  EXPECT_THAT(lwstune("run --stats", host("plain")).err,
              testing::AllOf(HasSubstr("0 hits, 1 miss"), HasSubstr("1 no-binary")));
  EXPECT_THAT(lwstune("prune --stale").out,
              HasSubstr("Removed 1 result, 1 landscape and 1 binary"));
}

class StoreFault : public Scratch {
 protected:
  StoreFault() { force(host("own_size 4"), {16}); }

  void expect_unharmed(const std::string& warning) const {
    const Ran ran = lwstune("run", host("own_size 4"));
    EXPECT_EQ(ran.status, 0);
    EXPECT_EQ(ran.out, "4\n");
    EXPECT_THAT(ran.err, HasSubstr(warning));
    EXPECT_EQ(std::ranges::count(ran.err, '\n'), warning.empty() ? 0 : 1) << ran.err;
  }
};

TEST_F(StoreFault, Missing) {
  fs::remove(store_path);
  expect_unharmed("");
  EXPECT_FALSE(fs::exists(store_path));
}

TEST_F(StoreFault, Truncated) {
  fs::resize_file(store_path, 5000);
  expect_unharmed("is damaged");
}

TEST_F(StoreFault, OverwrittenWithNoise) {
  Random random(1);
  std::string bytes = read_file(store_path);
  for (const size_t start : {4096UL, 0UL}) {
    for (size_t at = start; at < bytes.size(); ++at) bytes[at] = static_cast<char>(random.next());
    write("store.db", bytes);
    expect_unharmed(start == 0 ? "is not a store" : "is damaged");
  }
}

TEST_F(StoreFault, FromANewerVersion) {
  store().database().script("PRAGMA user_version = 99");
  const std::string before = read_file(store_path);
  expect_unharmed("upgrade lwstune");
  for (const char* arguments : {"list", "prune", "check --repair", "bench", "tune -- true"}) {
    const Ran ran = lwstune(arguments);
    EXPECT_EQ(ran.status, 1) << arguments;
    EXPECT_THAT(ran.err, HasSubstr("has version 99"));
  }
  EXPECT_TRUE(read_file(store_path) == before);
}

TEST_F(StoreFault, Locked) {
  const Store holder = store();
  holder.database().script("BEGIN IMMEDIATE");
  EXPECT_EQ(lwstune("run", host("own_size 4")).out, "16\n");
  holder.database().script("COMMIT; BEGIN EXCLUSIVE");
  expect_unharmed("is locked");
}

TEST_F(StoreFault, ReadOnly) {
  lwstune("export shipped.db");
  make_private_folders(path("shelf"));
  fs::rename(path("shipped.db"), path("shelf/store.db"));
  fs::permissions(path("shelf/store.db"), fs::perms::owner_read);
  fs::permissions(path("shelf"), fs::perms::owner_read | fs::perms::owner_exec);
  variables["LWSTUNE_STORE"] = path("shelf/store.db");
  const Ran ran = finish(start(command("run", host("own_size 4")), heed_permissions));
  EXPECT_EQ(ran.out + ran.err, "16\n");
  const Ran tuned = finish(start(command("tune", host("plain")), heed_permissions));
  EXPECT_EQ(tuned.status, 1);
  EXPECT_THAT(tuned.err, HasSubstr("read-only"));
  fs::permissions(path("shelf"), fs::perms::owner_all);
}

TEST_F(StoreFault, OnAFullDisk) {
  const std::string expected = execute(host("scalars")).out;
  // PoCL's compiler writes larger files than the limit allows, so the program is served.
  lwstune("tune --level none", host("scalars"));
  // Room for the driver's files and the journal, but not for a capture.
  const Ran ran = finish(start(command("tune", host("scalars")), [] {
    const rlimit limit{900 << 10, 900 << 10};
    setrlimit(RLIMIT_FSIZE, &limit);
  }));
  EXPECT_EQ(ran.status, 0);
  EXPECT_EQ(ran.out, expected);
  const size_t warning = ran.err.find("File too large");
  EXPECT_NE(warning, std::string::npos);
  EXPECT_EQ(warning, ran.err.rfind("File too large"));
  EXPECT_EQ(lwstune("check").status, 0);
}

}  // namespace
}  // namespace lwstune
