#include "store/formats/json.hpp"

#include <algorithm>
#include <span>

#include "store/formats/workload_file.hpp"
#include "store/spool/journal_timer.hpp"
#include "tests/support.hpp"
#include "tuner/worker/verification.hpp"

namespace lwstune {
namespace {

class LongRuns : public Scratch {
 protected:
  // The local work size of each launch under `run`.
  std::vector<std::string> groups(const CommandLine& program, const std::string& script = "") {
    fake(script + " log=" + write("groups", "").native());
    EXPECT_EQ(lwstune("run", program).status, 0);
    return words(read_file(path("groups")));
  }
};

TEST_F(LongRuns, AreSampledToTheirEnd) {
  expect_invisible(host("counting"), "--keep kept --no-binaries");
  uint32_t largest = 0;
  for (const fs::path& file : workload_files(path("kept"))) {
    uint32_t factor = 0;
    std::memcpy(&factor,
                std::get<ScalarArgument>(read_workload(file).at(0).arguments.at(1)).bytes.data(),
                sizeof factor);
    largest = std::max(largest, factor);
  }
  EXPECT_GT(largest, 300);
  EXPECT_LE(workload_files(path("kept")).size(), 4);
}

TEST_F(LongRuns, GiveRecurringScalarsWinnersOfTheirOwn) {
  fake("fast=argument");
  EXPECT_THAT(expect_invisible(host("alternating"), "--level wide"), HasSubstr("20 hits"));
  const std::vector<std::string> sizes = groups(host("alternating"), "fast=argument");
  EXPECT_THAT(std::span(sizes).first(4), ElementsAre("16", "512", "16", "512"));
}

TEST_F(LongRuns, GetARuleForAGlobalSizeThatKeepsChanging) {
  const std::string counts = expect_invisible(host("shrinking 400"));
  EXPECT_THAT(counts,
              testing::ContainsRegex("300 launches: [0-9]+ hits, 2[0-9]+ predicted, 0 misses"));
  EXPECT_EQ(std::ranges::count(results(), Outcome::pending, &Result::outcome), 0);
  EXPECT_THAT(lwstune("run --stats", host("shrinking 410")).err, HasSubstr("10 misses"));
  EXPECT_THAT(lwstune("run --stats --no-predict", host("shrinking 400")).err,
              Not(HasSubstr("predicted")));
  EXPECT_THAT(lwstune("tune", host("shrinking 400")).err, HasSubstr("Swept 0"));
}

TEST_F(LongRuns, LeaveTheProgramsOwnSweepAloneAndTuneWhatItSettlesOn) {
  EXPECT_THAT(expect_invisible(host("self_tuning")),
              testing::AllOf(HasSubstr("8 hits"), HasSubstr("10 own-tuning")));
  const std::vector<std::string> sizes = groups(host("self_tuning"));
  EXPECT_THAT(std::span(sizes).first(10),
              ElementsAre("1", "1", "2", "2", "4", "4", "8", "8", "16", "16"));
  EXPECT_NE(sizes.back(), "2");
}

TEST_F(LongRuns, TuneTheHeaviestWhateverTookTheRoomFirst) {
  lwstune("tune --capture-limit 1600K", host("set_up_first"));
  EXPECT_EQ(result_of("twist").outcome, Outcome::tuned);
  EXPECT_EQ(result_of("clear").reason, Reason::capture_limit);
}

TEST_F(LongRuns, CanBeNarrowedToOneKernel) {
  lwstune("tune --kernel cle", host("set_up_first"));
  EXPECT_EQ(result_of("twist").reason, Reason::not_chosen);
  EXPECT_EQ(result_of("clear").outcome, Outcome::tuned);
}

TEST_F(LongRuns, TrustCanNameOneKernel) {
  lwstune("tune --trust=scratch", host("untunable"));
  EXPECT_EQ(result_of("scratch").outcome, Outcome::baseline_best);
  EXPECT_EQ(result_of("reverse").reason, Reason::not_shape_free);
}

TEST_F(LongRuns, ConfirmChoosesARunnerUpThatIsFasterInTheProgram) {
  fake("host_fast=128");
  lwstune("tune --level wide --confirm --pairs 3", host("plain"));
  EXPECT_EQ(result_of("twist").candidate.local, Size{128});
}

TEST_F(LongRuns, AreNotSearchedOnAGpuIfAnEmptyLaunchTakesAboutAsLong) {
  fake("type=gpu");
  EXPECT_THAT(lwstune("tune", host("repeating 32")).err, HasSubstr("Swept 0"));
  const Result result = result_of("twist");
  EXPECT_EQ(result.reason, Reason::no_gain);
  EXPECT_GE(result.comparison.baseline, std::chrono::microseconds(1));
  EXPECT_THAT(lwstune("tune --level exhaustive", host("repeating 32")).err, HasSubstr("Swept 1"));
}

TEST_F(LongRuns, AreSearchedOnAGpuIfOnlyAWinnerOrAnotherDriverMadeThemShort) {
  fake("type=gpu fast=256");
  lwstune("tune", host("repeating 256"));
  ASSERT_EQ(result_of("twist").outcome, Outcome::tuned);
  lwstune("run --capture --specialize", host("repeating 256"));
  lwstune("serve --once --specialize");
  EXPECT_TRUE(result_of("twist").has_tried_copies);
  EXPECT_EQ(result_of("twist").outcome, Outcome::tuned);

  fake("type=gpu fast=1");
  lwstune("tune --retune --keep kept", host("repeating 256"));
  fs::remove(store_path);
  fake("type=gpu fast=256 version=2");
  lwstune("tune kept");
  EXPECT_EQ(result_of("twist").outcome, Outcome::tuned);
}

TEST_F(LongRuns, ArePromisedTheGainThatTheySeeOnAGpuThatPausesBetweenLaunches) {
  fake("type=gpu pause=4000");
  expect_invisible(host("repeating 2048"));
  const auto kernel_time = [&](const std::string& options) {
    lwstune("profile -o profile.json" + options, host("repeating 2048"));
    return Json::parse(read_file(path("profile.json"))).at("total_ns").get<double>();
  };
  const double seen = kernel_time(" --untuned") / kernel_time("");
  EXPECT_GT(seen, 2);
  EXPECT_NEAR(result_of("twist").comparison.gain(), seen, 0.01);
}

TEST(Weighing, ExpectsLessOfLaunchesThatHadLessWorkThanTheirSample) {
  using std::chrono::microseconds;
  // The second sample stands for launches of 10 us, half its own time.
  const std::array launches{Launch{.usage = {100, 1, microseconds(3000)}},
                            Launch{.usage = {100, 1, microseconds(1000)}}};
  const auto weighed = [&](int heavy_tuned, int light_tuned) {
    return weigh(launches, std::array{PairedTest{{microseconds(30), microseconds(heavy_tuned)}},
                                      PairedTest{{microseconds(20), microseconds(light_tuned)}}});
  };
  EXPECT_NEAR(weighed(6, 4).expected.gain(), 5, 0.01);
  EXPECT_NEAR(weighed(5, 5).expected.gain(), 4, 0.01);
  EXPECT_NEAR(weighed(5, 5).replayed_gain, 4000.0 / 750, 0.01);
}

TEST_F(LongRuns, SayWhereTheirWallTimeWent) {
  for (const char* mode : {"tune", "profile"})
    EXPECT_THAT(lwstune(mode, host("plain")).err,
                testing::ContainsRegex("kernels took [0-9.]+%, builds [0-9.]+% and transfers"));
}

TEST_F(LongRuns, DoNotCountAStalledFirstLaunch) {
  JournalWriter writer(path("journal"));
  writer.note(0, some_result("k"));
  for (const int microseconds : {400'000, 20, 20}) {
    writer.add_launch(0);
    writer.add_time(0, std::chrono::microseconds(microseconds));
  }
  const Journal journal = Journal::read(path("journal"));
  EXPECT_EQ(journal.launches.at(0).usage.time - some_result("k").usage.time,
            std::chrono::microseconds(60));
  EXPECT_EQ(journal.stalled, std::chrono::microseconds(399'980));
}

TEST_F(LongRuns, CountTheWaitForAnEarlierCaptureOnce) {
  JournalWriter writer(path("journal"));
  const auto counted = [&] { return Journal::read(path("journal")).counts[Counter::capture_ns]; };
  {
    const CaptureTimer later(&writer);
    { const CaptureTimer earlier(&writer); }
    EXPECT_EQ(counted(), 0);
  }
  EXPECT_GT(counted(), 0);
}

TEST_F(LongRuns, LeaveNoNotesBehindInASpoolThatWasDeletedUnderThem) {
  JournalWriter earlier(path("journal"));
  fs::remove_all(path("journal"));
  JournalWriter later(path("journal"));
  earlier.note(0, some_result("lost"));
  later.note(0, some_result("kept"));
  later.add_launch(0);
  ASSERT_EQ(list_folder(path("journal")).size(), 3);
  Journal::drop_ended(path("journal"), 0);
  EXPECT_EQ(list_folder(path("journal")).size(), 2);
  EXPECT_EQ(Journal::read(path("journal")).launches.at(0).config.kernel, "kept");
}

}  // namespace
}  // namespace lwstune
