#include "store/formats/json.hpp"
#include "tests/support.hpp"
#include "tuner/report/trace.hpp"

namespace lwstune {
namespace {

using Profiles = Scratch;

TEST_F(Profiles, ShowEachKernelWithTheSizeThatItRanAt) {
  const Ran before = lwstune("profile", host("scalars"));
  EXPECT_EQ(before.out, execute(host("scalars")).out);
  EXPECT_THAT(before.err, testing::ContainsRegex("twist +262144 +1 +9 .* 100.0% .* not tuned"));
  EXPECT_THAT(before.err, HasSubstr("Heavy and not tuned: twist (100%)"));
  EXPECT_FALSE(fs::exists(store_path));

  force(host("scalars"), {64});
  lwstune("profile -o profile.json --trace trace.json", host("scalars"));
  const Json row = Json::parse(read_file(path("profile.json")))["kernels"].at(0);
  EXPECT_EQ(row["local"], Json::array({64}));
  EXPECT_EQ(row["wants_tuning"], false);
  EXPECT_GT(row["total_ns"], row["median_ns"]);
  EXPECT_EQ(Json::parse(lwstune("profile --untuned --json", host("scalars")).err)["kernels"].at(
                0)["local"],
            Json::array({1}));

  const Json events = Json::parse(read_file(path("trace.json")))["traceEvents"];
  ASSERT_EQ(events.size(), 1 + 9);
  for (size_t at = 2; at < events.size(); ++at)
    EXPECT_GE(events[at]["ts"],
              events[at - 1]["ts"].get<double>() + events[at - 1]["dur"].get<double>() - 0.001);
}

TEST_F(Profiles, RefuseAFileThatCannotBeWrittenBeforeTheProgramRuns) {
  EXPECT_THAT(lwstune("profile --trace nowhere/t.json", {"touch", "ran"}).err,
              HasSubstr("cannot write"));
  EXPECT_FALSE(fs::exists(path("ran")));
}

TEST(Traces, PutOverlappingLaunchesOnTracksOfTheirOwn) {
  Journal journal{.launches = {some_result("blur")}};
  for (const auto& [start, end] : {std::pair{30, 50}, {10, 30}, {20, 40}})
    journal.trace.push_back({.stamps = {.started = Duration(start), .ended = Duration(end)}});
  const Json trace = Json::parse(trace_text(journal));
  std::vector<int> tracks;
  for (const Json& event : trace["traceEvents"]) {
    if (event["ph"] == "X") tracks.push_back(event["tid"]);
  }
  EXPECT_THAT(tracks, ElementsAre(1, 2, 1));
}

using Trials = Scratch;

TEST_F(Trials, ConfirmAGainInTheProgramAndPrintItsOutputOnce) {
  fake("fast=64");
  force(host("plain"), {64});
  const Ran ran = lwstune("tune --confirm --pairs 3", host("plain"));
  EXPECT_EQ(ran.out, execute(host("plain")).out);
  EXPECT_THAT(
      ran.err,
      HasSubstr("In test_host itself, over 3 pairs of runs: 7.00x (7.00 to 7.00) in device time"));
  EXPECT_NEAR(result_of("twist").in_program.value().gain(), 7, 0.001);
  EXPECT_THAT(lwstune("report").out,
              testing::AllOf(HasSubstr("gain in the program"), HasSubstr("In test_host itself")));
}

TEST_F(Trials, WithdrawASizeThatLosesThere) {
  fake("fast=1");
  force(host("plain"), {64});
  EXPECT_THAT(lwstune("tune --confirm --pairs 3", host("plain")).err,
              HasSubstr("1 size lost there"));
  EXPECT_THAT(lwstune("run --stats", host("plain")).err, HasSubstr("1 loses-in-program"));
  EXPECT_THAT(lwstune("tune", host("plain")).err, HasSubstr("Swept 0"));
}

TEST_F(Trials, SayWhenTheProgramCannotRunAgain) {
  const Ran ran = lwstune("tune --confirm", {"sh", "-c", "mkdir once && " + host_path});
  EXPECT_THAT(ran.err, HasSubstr("can be run again"));
  EXPECT_EQ(result_of("twist").outcome, Outcome::tuned);
}

}  // namespace
}  // namespace lwstune
