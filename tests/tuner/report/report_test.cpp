#include "store/formats/json.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

class Reports : public Scratch {
 protected:
  static constexpr const char* hostile = "=1+1\"</script><img src=x>|*\033[2J";

  static Landscape landscape(Duration at_16, Duration at_64) {
    return {256,
            32,
            {{{}, Status::ok, {Duration(2000)}},
             {{{16}}, Status::ok, {at_16}},
             {{{64}}, Status::ok, {at_64}},
             {{{128}}, Status::wrong, {}}}};
  }

  static void add(const Store& into, const Result& result, const DeviceFacts& device,
                  const Landscape& samples = landscape(Duration(1000), Duration(1500))) {
    into.put(device);
    into.put(result);
    into.put(device.id, result.config_id, samples);
  }

  void add_hostile() const {
    add(store(), some_result(hostile, some_device(hostile)), some_device(hostile));
  }
};

TEST_F(Reports, OfAnEmptyStoreSayWhatToDo) {
  EXPECT_THAT(lwstune("report").err, HasSubstr("make some with lwstune tune"));
  EXPECT_EQ(lwstune("report --json").out, "[]\n");
  EXPECT_EQ(lwstune("report -o page.html").status, 1);
  EXPECT_EQ(lwstune("report -o page.pdf").status, 2);
}

TEST_F(Reports, KeepNamesAsTextInEveryFormat) {
  add_hostile();
  EXPECT_THAT(lwstune("report").out,
              testing::AllOf(HasSubstr("2.00x (1.90 to 2.10)"), Not(HasSubstr("\033"))));
  EXPECT_THAT(lwstune("report --format md").out,
              HasSubstr(R"(| =1+1"\</script\>\<img src=x\>\|\*?\[2J | 1024 |)"));
  EXPECT_THAT(
      lwstune("report --format csv").out,
      HasSubstr(R"(,"'=1+1""</script><img src=x>|*?[2J",1024,,16,false,"",tuned,,2000,1000,2,)"));
  EXPECT_EQ(Json::parse(lwstune("report --json").out).at(0)["results"].at(0)["kernel"], hostile);
  EXPECT_THAT(lwstune("report --format html").out, Not(HasSubstr("<img")));
  EXPECT_THAT(lwstune("report --format csv -o store.db").err, HasSubstr("is the store itself"));
}

TEST_F(Reports, ThePageSortsFiltersAndDrawsInABrowser) {
  if (execute({"sh", "-c", "command -v chromium || grep -qx ID=debian /etc/os-release"}).status !=
      0)
    GTEST_SKIP() << "there is no chromium";
  const DeviceFacts device = some_device(hostile);
  add_hostile();
  const Store own = store();
  Transaction transaction(own.database());
  for (int at = 0; at < 250; ++at) {
    Result result = some_result(fmt::format("blur{}", at), device);
    result.config.shape.global = {64, 64, 8};
    result.candidate.local = {16, 2, 1};
    result.comparison.tuned = Duration(1900 - at);
    result.usage.time = Duration(10000 - at);
    if (at == 7) result.keep_baseline(Reason::not_shape_free, "barrier");
    if (at == 8) result.keep_baseline(Reason::out_of_time);
    if (at == 9) result.candidate.specialization = std::make_shared<Specialization>();
    result.size_gain = 1;
    add(own, result, device,
        {256,
         32,
         {{{{16, 2, 1}}, Status::ok, {Duration(900)}},
          {{{4, 4, 1}}, Status::refused},
          {{{8, 2, 2}}, Status::wrong}}});
  }
  transaction.commit();
  lwstune("report -o page.html");
  append_file(path("page.html"),
              "<script>" + read_file(source_dir / "tests/tuner/report/use_page.js") + "</script>");

  const Ran ran = execute({"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                           "--enable-logging=stderr", "--user-data-dir=" + path("browser").native(),
                           "--dump-dom", "file://" + path("page.html").native()});
  EXPECT_THAT(ran.err, Not(HasSubstr("CONSOLE")));
  const size_t start = ran.out.find("<output>");
  ASSERT_NE(start, std::string::npos) << ran.err;
  const Json seen = Json::parse(ran.out.substr(start + 8, ran.out.find("</output>") - start - 8));
  EXPECT_EQ(seen, Json::parse(
                      R"({"images": 0, "notes": ["1.13× from sizes alone", "1 not tuned yet"],
                                  "curveMarks": "★≠", "firstPage": 100, "secondPage": 200, "leastGain": "blur7", "filtered": 11,
                                  "skipped": "1 launch", "slices": 2, "cells": ["", "★2.22", "✕", "", "≠"]})"));
}

TEST_F(Reports, BenchStatesRatesBesideThePeaksOfEachDevice) {
  variables["POCL_DEVICES"] = "pthread basic";
  const Json json = Json::parse(lwstune("bench --all --kernel gemv --json").out);
  ASSERT_EQ(json["results"].size(), 2);
  for (const Json& row : json["results"]) {
    EXPECT_NEAR(row["flops_per_second"].get<double>() * row["tuned_ns"].get<double>() / 1e9,
                2 * 1000 * 512, 1);
    EXPECT_GT(json["peaks"][row["device"].get<std::string>()]["flops_per_second"],
              row["flops_per_second"]);
  }
  EXPECT_THAT(
      lwstune("bench --kernel gemv").out,
      testing::AllOf(HasSubstr("Measured peaks"), HasSubstr("GFLOP/s"), HasSubstr("Swept 0")));
}

TEST_F(Reports, CompareFindsARegressionAndWhatTheOtherSizeCosts) {
  DeviceFacts updated = some_device();
  updated.driver = "2.0";
  updated.id = identify(updated);
  Result slower = some_result("blur", updated);
  slower.candidate.local = {64};
  slower.comparison.tuned = Duration(110'000);
  Result earlier = some_result("blur");
  earlier.comparison.tuned = Duration(100'000);
  earlier.usage = slower.usage = {};
  add(store(), earlier, some_device(), landscape(Duration(100'000), Duration(150'000)));
  add(Store::open(path("new.db")), slower, updated,
      landscape(Duration(220'000), Duration(110'000)));

  const Ran ran = lwstune("compare store.db new.db --threshold 5%");
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.out, testing::ContainsRegex("blur +1024 +16 +100 µs +64 +110 µs +\\+10.0% +\\+6% "
                                              "to \\+14% +\\+100.0% +\\+50.0% +regression"));
  EXPECT_EQ(lwstune("compare store.db new.db --threshold 15").status, 0);
  EXPECT_EQ(lwstune("compare new.db store.db --threshold 5").status, 0);
  EXPECT_EQ(lwstune("compare store.db new.db --threshold 0.05").status, 2);
  EXPECT_THAT(lwstune("compare store.db typo.db").err, HasSubstr("no store at typo.db"));
  EXPECT_THAT(lwstune("compare").err, HasSubstr("nothing to compare with"));
  lwstune("import new.db");
  EXPECT_EQ(Json::parse(lwstune("compare --json").out).at(0)["launches"].size(), 1);
}

TEST_F(Reports, CompareShowsARangeThatHoldsTheChange) {
  // The earlier side was timed on a busy machine, but for one sample.
  Result earlier = some_result("blur");
  earlier.comparison.tuned = Duration(400'000);
  Result later = some_result("blur");
  later.comparison.tuned = Duration(100'000);
  earlier.usage = later.usage = {};
  add(store(), earlier, some_device(), landscape(Duration(100'000), Duration(500'000)));
  add(Store::open(path("new.db")), later, some_device(),
      landscape(Duration(100'000), Duration(500'000)));
  EXPECT_THAT(lwstune("compare store.db new.db --threshold 5%").out,
              testing::ContainsRegex("-75.0% +-75% to \\+31%"));
}

}  // namespace
}  // namespace lwstune
