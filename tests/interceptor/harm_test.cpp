#include <unistd.h>
#include <csignal>

#include "common/random.hpp"
#include "common/text.hpp"
#include "interceptor/apply/nearest.hpp"
#include "store/spool/spool.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

using Harm = Scratch;

TEST_F(Harm, TheHostStartsWhateverIsWrongWithLwstune) {
  variables["TMPDIR"] = "/proc/nowhere";
  for (const char* mode : {"run --stats", "profile", "run --capture --store /proc/nowhere/s.db"})
    EXPECT_EQ(lwstune(mode, {"sh", "-c", "exit 7"}).status, 7) << mode;
}

TEST_F(Harm, ItsStatusSurvivesAnIgnoredChildSignal) {
  for (const char* mode : {"tune", "profile", "run --stats"})
    EXPECT_EQ(
        finish(start(command(mode, {"sh", "-c", "exit 7"}), [] { std::signal(SIGCHLD, SIG_IGN); }))
            .status,
        7)
        << mode;
}

TEST_F(Harm, AWarningNeverLandsInTheHostsOwnFile) {
  write("store.db", std::string(5000, 'x'));
  EXPECT_EQ(lwstune("run", host("reuses_stderr")).status, 0);
  EXPECT_EQ(read_file(path("own.txt")), "");
}

TEST_F(Harm, AWorkerThatIsKilledFromOutsideSettlesNothing) {
  fake("kill=64");
  lwstune("tune --level wide", host("plain"));
  EXPECT_EQ(result_of("twist").reason, Reason::worker_killed);
  fake("");
  lwstune("tune --pending");
  EXPECT_EQ(result_of("twist").outcome, Outcome::tuned);
}

TEST_F(Harm, SourcesCountAgainstTheCaptureLimit) {
  write("twist.cl",
        std::string(3 << 20, ' ') +
            "kernel void twist(global uint* data, uint factor) { ++data[get_global_id(0)]; }");
  lwstune("run --capture --capture-limit 2M", host("from_file"));
  EXPECT_LE(Spool(store_path).size(), Bytes{2 << 20});
}

TEST_F(Harm, MessagesSayOnlyWhatIsTrue) {
  EXPECT_THAT(lwstune("tune", host("task")).err, HasSubstr("launched 1 task"));
  EXPECT_THAT(lwstune("tune", host("own_size 4")).err,
              testing::AllOf(HasSubstr("could not be tuned"), Not(HasSubstr("Nothing to gain"))));
  EXPECT_EQ((Stamps{Duration(0), Duration(1), Duration(2), Duration(3)}.run()), Duration{});
}

TEST(Neighbours, TheIndexPredictsWhatAFullScanWould) {
  Random random(1);
  const auto shape = [&] {
    return Shape{{32 * (1 + random.below(200)), 8 * (1 + random.below(200))}};
  };
  std::map<Shape, Size> winners;
  while (winners.size() < 500) winners[shape()] = {size_t{8} << random.below(3), 8};
  std::vector<Neighbour> all;
  for (const auto& [known, local] : winners) all.push_back({known, local, 2});
  const Neighbours index(all);
  for (int round = 0; round < 100; ++round) {
    const Shape unseen = shape();
    EXPECT_EQ(predict_size(unseen, index.nearest_to(unseen), {256, 256, 256}, false),
              predict_size(unseen, all, {256, 256, 256}, false));
  }
}

}  // namespace

}  // namespace lwstune
