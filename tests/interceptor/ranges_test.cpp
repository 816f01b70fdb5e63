#include <set>

#include "interceptor/apply/nearest.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

using Splits = Scratch;

TEST_F(Splits, LookLikeOneCommandOnAnyQueue) {
  for (const char* scenario : {"awkward", "awkward out-of-order"}) {
    force(host(scenario), {16, 4});
    const Ran ran = lwstune("run --stats", host(scenario));
    EXPECT_EQ(ran.out, execute(host(scenario)).out);
    EXPECT_THAT(ran.out, testing::EndsWith("callbacks: 1\n"));
    // By the scripted clock, the three edges take 1000, 1000 and 1147 ns, and the bulk 7168.
    EXPECT_THAT(ran.err, testing::StartsWith("10315 ns"));
    EXPECT_THAT(ran.err, HasSubstr("1 hit"));
  }
}

TEST_F(Splits, CoverTheRangeOnceWhicheverPieceIsRefused) {
  // The corner, an edge, and the bulk.
  for (const char* script : {"refuse=3", "refuse=16", "refuse=64"}) {
    fake(script);
    force(host("awkward"), {16, 4});
    const Ran ran = lwstune("run", host("awkward"));
    EXPECT_EQ(ran.out, execute(host("awkward")).out) << script;
    EXPECT_THAT(ran.err, HasSubstr("refused a stored size"));
  }
}

TEST_F(Splits, AreFoundOnlyForKernelsThatAreBlindToTheirRange) {
  EXPECT_THAT(expect_invisible(host("sized 262139")), HasSubstr("1 hit"));
  EXPECT_TRUE(result_of("twist").is_split());
  EXPECT_EQ(result_of("measure").reason, Reason::no_gain);
  EXPECT_THAT(lwstune("list").out, HasSubstr(" split"));
  EXPECT_THAT(lwstune("run --stats --no-split", host("sized 262139")).err, HasSubstr("0 hits"));
  lwstune("tune --no-split", host("sized 262139"));
  EXPECT_FALSE(result_of("twist").is_split());
}

TEST_F(Splits, AreNeverTornByAnotherThreadsCommand) {
  force(host("shared_queue"), {64});
  EXPECT_EQ(lwstune("run", host("shared_queue")).out, "0 torn\n");
}

using Nearest = Scratch;

TEST_F(Nearest, IsOffByDefaultAndCountedApart) {
  lwstune("tune", host("sized 262144"));
  EXPECT_THAT(lwstune("run --stats", host("sized 196608")).err, HasSubstr("0 hits, 2 misses"));
  const Ran ran = lwstune("run --stats --nearest", host("sized 196608"));
  EXPECT_THAT(ran.err, HasSubstr("0 hits, 2 predicted, 0 misses"));
  EXPECT_EQ(ran.out, execute(host("sized 196608")).out);

  Result waived = result_of("twist");
  waived.trusted = true;
  store().put(waived);
  EXPECT_THAT(lwstune("run --stats --nearest", host("sized 196608")).err,
              HasSubstr("1 predicted, 1 miss"));
}

TEST(Prediction, StaysWithTheBaselineWhenNeighboursAreFarDisagreeOrGainedLittle) {
  const auto predict = [](std::vector<Neighbour> neighbours) {
    return predict_size({{768, 768}}, neighbours, {1024, 1024, 64}, false);
  };
  EXPECT_EQ(predict({{{{512, 512}}, {32, 4}, 2}, {{{1024, 1024}}, {32, 4}, 2}}), (Size{32, 4}));
  EXPECT_EQ(predict({{{{64, 64}}, {32, 4}, 2}}), std::nullopt);
  EXPECT_EQ(predict({{{{576, 576}}, {64, 1}, 2}, {{{1024, 1024}}, {1, 256}, 2}}), std::nullopt);
  EXPECT_EQ(predict({{{{512, 512}}, {32, 4}, 1.016}}), std::nullopt);
}

}  // namespace
}  // namespace lwstune
