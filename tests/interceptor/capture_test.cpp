#include "store/formats/workload_file.hpp"

#include <algorithm>

#include "store/spool/spool.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

class Capture : public Scratch {
 protected:
  std::vector<Launch> kept() const {
    std::vector<Launch> launches;
    for (const fs::path& file : workload_files(path("kept"))) {
      if (Launch launch = read_workload(file).front(); !launch.kernel.empty())
        launches.push_back(launch);
    }
    return launches;
  }
};

TEST_F(Capture, TunesAnInPlaceKernelAndAppliesTheWinner) {
  EXPECT_THAT(expect_invisible(host("plain")), HasSubstr("1 launch: 1 hit, 0 misses"));
  const Result result = result_of("twist");
  EXPECT_EQ(result.outcome, Outcome::tuned);
  EXPECT_EQ(result.config.shape.baseline, Size{1});
  EXPECT_GT(result.comparison.gain_low, 1);
  EXPECT_EQ(result.usage.launches, 1);
  EXPECT_GT(store().landscape(result.device, result.config_id)->launches(), 4);
  EXPECT_EQ(Spool(store_path).size(), Bytes{});
}

TEST_F(Capture, MeasuresWithPoclsOwnTimestampsToo) {
  use_real_clock();
  expect_invisible(host("plain"));
  EXPECT_GE(result_of("twist").outcome, Outcome::baseline_best);
  EXPECT_GT(result_of("twist").comparison.baseline, Duration{});
}

TEST_F(Capture, ASecondPassSweepsBuildsAndWritesNothing) {
  lwstune("tune", host("plain"));
  const std::string before = read_file(store_path);
  EXPECT_THAT(lwstune("tune", host("plain")).err,
              HasSubstr("Swept 0 launches and stored 0 binaries"));
  EXPECT_TRUE(read_file(store_path) == before);
}

TEST_F(Capture, SweepsALaunchThatLeftTheSizeToTheDriver) {
  expect_invisible(host("driver_choice"));
  EXPECT_GE(result_of("flip").outcome, Outcome::baseline_best);
  EXPECT_EQ(result_of("flip").config.shape.baseline, Size{});
}

TEST_F(Capture, AStoredSizeReplacesNullAndExplicitSizesOfItsOwnLaunchOnly) {
  force(host("own_size"), {16});
  EXPECT_EQ(lwstune("run", host("own_size")).out, "16\n");
  EXPECT_EQ(lwstune("run", host("own_size 4")).out, "4\n");
  force(host("own_size 4"), {32});
  EXPECT_EQ(lwstune("run", host("own_size 4")).out, "32\n");
  EXPECT_EQ(lwstune("run", host("own_size 4")).err, "");
}

TEST_F(Capture, KeepsAliasesSubBuffersHiddenMemoryAndOffsets) {
  expect_invisible(host("buffers"), "--keep kept");
  EXPECT_EQ(result_of("blend").outcome, Outcome::tuned);
  const Launch launch = kept().at(0);
  EXPECT_EQ(launch.offset, (Size{1, 2, 3}));
  ASSERT_EQ(launch.memory.size(), 2);
  const auto memory = [&](size_t at) { return std::get<MemoryArgument>(launch.arguments[at]); };
  EXPECT_EQ(memory(1).index, memory(0).index);
  EXPECT_EQ(memory(2).index, memory(0).index);
  EXPECT_EQ(memory(2).origin, Bytes{1 << 20});
  // What the buffers held before the launch.
  for (const Memory& one : launch.memory)
    EXPECT_EQ(contents(one).substr(0, 5), std::string("\7\0\0\0\10", 5));
}

TEST_F(Capture, KeepsImagesAndSamplers) {
  expect_invisible(host("images"), "--keep kept");
  EXPECT_GE(result_of("shift").outcome, Outcome::baseline_best);
  const Launch launch = kept().at(0);
  EXPECT_EQ(launch.memory.at(1).image->region, (Size{128, 64, 1}));
  EXPECT_EQ(contents(launch.memory.at(1))[4], 8);
  EXPECT_FALSE(std::get<SamplerArgument>(launch.arguments.at(2)).normalized);
}

TEST_F(Capture, AKeptCaptureCanBeTunedWithoutItsProgram) {
  lwstune("tune --keep kept --store other.db", host("plain"));
  EXPECT_EQ(lwstune("tune kept").status, 0);
  EXPECT_THAT(lwstune("run --stats", host("plain")).err, HasSubstr("1 hit"));
}

TEST_F(Capture, KeepsWhatIsSettledTooAndChecksItsFolderFirst) {
  lwstune("tune", host("plain"));
  EXPECT_THAT(lwstune("tune --budget 0 --keep kept", host("plain")).err,
              HasSubstr("kept 2 captures"));
  write("file", "");
  const Ran ran = lwstune("tune --keep file", host("plain"));
  EXPECT_THAT(ran.err, HasSubstr("file is not a folder"));
  EXPECT_THAT(ran.out, IsEmpty());
}

TEST_F(Capture, TakesABoundedNumberOfScalarSets) {
  EXPECT_THAT(expect_invisible(host("scalars"), "--keep kept --scalar-sets 2"),
              HasSubstr("9 hits"));
  EXPECT_EQ(kept().size(), 2);
}

TEST_F(Capture, NamesWhyAKernelIsLeftAloneAndTunesItsNeighbour) {
  expect_invisible(host("untunable"));
  EXPECT_EQ(result_of("reverse").reason, Reason::not_shape_free);
  EXPECT_EQ(result_of("reverse").detail, "local");
  EXPECT_EQ(result_of("scratch").reason, Reason::not_shape_free);
  EXPECT_EQ(result_of("fixed").reason, Reason::required_size);
  EXPECT_EQ(result_of("shared").reason, Reason::svm_argument);
  EXPECT_EQ(result_of("twist").outcome, Outcome::tuned);
}

TEST_F(Capture, TrustWaivesTheProofButNotTheReplay) {
  fake("fast=64");
  expect_invisible(host("own_size 1"), "--trust");
  EXPECT_EQ(result_of("own_size").reason, Reason::output_differs);
}

TEST_F(Capture, ABufferOverTheLimitIsNeverCopied) {
  variables["POCL_MEMORY_LIMIT"] = "4";
  expect_invisible(host("large 1024"), "--capture-limit 64M");
  std::vector<Reason> reasons;
  for (const Result& result : results()) reasons.push_back(result.reason);
  EXPECT_THAT(reasons, testing::UnorderedElementsAre(Reason::capture_limit, Reason::none));
}

TEST_F(Capture, ANewShapeOnEveryLaunchStaysWithinTheLimits) {
  const Ran ran = lwstune("tune --shape-limit 2 --keep kept --budget 0", host("shapes 17000"));
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.err, HasSubstr("616 launches had configurations past"));
  EXPECT_EQ(results().size(), 2 + 16);
  EXPECT_EQ(kept().size(), 2);
}

TEST_F(Capture, EachPassGetsFurtherThroughTheShapes) {
  for (const ptrdiff_t settled : {2, 3}) {
    lwstune("tune --shape-limit 2", host("shapes 3"));
    EXPECT_EQ(std::ranges::count(results(), Outcome::pending, &Result::outcome), 3 - settled);
  }
}

TEST_F(Capture, AHostKilledMidCaptureLeavesItPending) {
  EXPECT_EQ(lwstune("tune", host("killed")).status, 128 + SIGKILL);
  EXPECT_EQ(result_of("twist").reason, Reason::not_captured);
  lwstune("tune", host("plain"));
  EXPECT_EQ(result_of("twist").outcome, Outcome::tuned);
}

}  // namespace
}  // namespace lwstune
