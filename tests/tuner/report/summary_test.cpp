#include "tuner/report/summary.hpp"

#include "tests/support.hpp"

namespace lwstune {
namespace {

TEST(ClosingTable, GivesSharesGainsAndTheBreakEven) {
  std::vector results{some_result("light"), some_result("heavy")};
  results[0].keep_baseline(Reason::not_shape_free, "barrier");
  results[1].usage.time = Duration(60'000);
  results[1].cost = Duration(100'000);
  const std::string table = closing_table(results, {some_device()}, 15);
  EXPECT_THAT(
      table,
      testing::ContainsRegex(
          "heavy +1024 +75.0% +driver +2.00 µs +16 +1.00 µs +2.00x \\(1.90 to 2.10\\)\nlight"));
  EXPECT_THAT(table, HasSubstr("needs its size (barrier)"));
  EXPECT_THAT(table,
              HasSubstr("80.0 µs -> 50.0 µs, 1.60x. The 100 µs of tuning is repaid after 4 runs"));
}

TEST(ClosingTable, FoldsTheLightest) {
  EXPECT_THAT(closing_table(std::vector(20, some_result("k")), {some_device()}, 15),
              HasSubstr("and 5 more with 25.0% of the time"));
}

}  // namespace
}  // namespace lwstune
