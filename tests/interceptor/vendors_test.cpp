// Drivers without a loader, recorded launches, and vendors' extensions.
#include "tests/support.hpp"

namespace lwstune {
namespace {

class Vendors : public Scratch {
 protected:
  // The work-groups of the program's launches under `run`.
  std::string groups_under_run(const std::string& script, const CommandLine& program) {
    fake(script + " log=" + path("groups").native());
    const Ran ran = lwstune("run", program);
    EXPECT_EQ(ran.status, 0) << ran.err;
    return read_file(path("groups"));
  }

  fs::path install_driver_as(const std::string& name) {
    fs::create_directory(path("lib"));
    fs::copy_file(build_dir / "tests/libfake_library.so", path("lib") / name);
    variables["OCL_ICD_VENDORS"] = path("no ICD");
    return path("lib") / name;
  }
};

class DriverWithoutLoader : public Vendors, public testing::WithParamInterface<std::string> {};

TEST_P(DriverWithoutLoader, IsFoundByNameAndKeepsItsOwnSymbols) {
  variables["LD_LIBRARY_PATH"] = install_driver_as(GetParam()).parent_path();
  const CommandLine program{build_dir / "tests/test_finder", GetParam()};
  EXPECT_EQ(execute(program).out, "262143 42\n");
  EXPECT_THAT(expect_invisible(program), HasSubstr("1 hit"));
  EXPECT_EQ(groups_under_run("", program), result_of("count").candidate.local.text() + ' ');
}
INSTANTIATE_TEST_SUITE_P(, DriverWithoutLoader,
                         testing::Values("libOpenCL.so", "libGLES_mali.so", "libmali.so"));

TEST_F(Vendors, ADriverIsFoundByItsPath) {
  EXPECT_THAT(
      expect_invisible({build_dir / "tests/test_finder", install_driver_as("libOpenCL.so")}),
      HasSubstr("1 hit"));
  EXPECT_EQ(lwstune("run", {build_dir / "tests/test_finder", path("absent/libOpenCL.so")}).status,
            1);
}

TEST_F(Vendors, TheLibraryAndItsHookWorkWithoutALoader) {
  variables["LD_LIBRARY_PATH"] = install_driver_as("libOpenCL.so.1").parent_path();
  EXPECT_THAT(execute({build_dir / "examples/minimal"}).out,
              testing::StartsWith("5, in groups of "));
  EXPECT_EQ(execute({build_dir / "examples/hook"}).out, "2047 2047\n");
  EXPECT_EQ(result_of("bump").outcome, Outcome::tuned);
  EXPECT_EQ(result_of("grow").outcome, Outcome::tuned);
}

TEST_F(Vendors, LaunchesInACommandBufferAreNamedAndTuned) {
  const Ran profile = lwstune("profile", host("command_buffer"));
  EXPECT_THAT(
      profile.err + profile.out,
      testing::AllOf(HasSubstr("follow"), HasSubstr("6 launches ran from a command buffer")));
  EXPECT_THAT(expect_invisible(host("command_buffer"), "--specialize"), HasSubstr("6 hits"));
  EXPECT_EQ(result_of("follow").outcome, Outcome::tuned);
}

TEST_F(Vendors, ARecordedLaunchWhoseInputNeverExistsStaysPending) {
  expect_invisible(host("command_buffer once"));
  EXPECT_EQ(result_of("twist").outcome, Outcome::tuned);
  EXPECT_EQ(result_of("follow").reason, Reason::not_captured);
}

TEST_F(Vendors, APatchedRecordingGoesBackToTheHostsSize) {
  variables["LD_LIBRARY_PATH"] = install_driver_as("libOpenCL.so.1").parent_path();
  fake("vendor=qcom");
  expect_invisible(host("recording exported"));
  EXPECT_EQ(groups_under_run("vendor=qcom", host("recording exported")),
            result_of("twist").candidate.local.text() + " 1 ");
}

TEST_F(Vendors, APatchedRecordingWithoutASizeGetsOneThatDivides) {
  fake("vendor=qcom");
  expect_invisible(host("recording null"));
  EXPECT_EQ(groups_under_run("vendor=qcom", host("recording null")),
            result_of("twist").candidate.local.text() + " 8 ");
}

TEST_F(Vendors, TheBatchSizeModifierIsSearchedAndTheHostsOwnComesBack) {
  fake("vendor=arm batch=-2");
  expect_invisible(host("batches"), "--level normal");
  const Candidate winner = result_of("twist").candidate;
  EXPECT_EQ(winner.batch, -2);
  EXPECT_THAT(lwstune("list").out, HasSubstr("batch -2"));
  EXPECT_EQ(groups_under_run("vendor=arm", host("batches twice")),
            winner.local.text() + "/-2 1/1 ");
}

class Hinted : public Vendors, public testing::WithParamInterface<std::string> {};

TEST_P(Hinted, TheWorkerTimesWithTheProgramsProperties) {
  fake(std::string(GetParam() == "queue" ? "vendor=arm" : "vendor=qcom") + " hinted_fast=1");
  expect_invisible(host("hinted " + GetParam()));
  EXPECT_EQ(result_of("twist").reason, Reason::no_gain);
}
INSTANTIATE_TEST_SUITE_P(, Hinted, testing::Values("context", "later", "queue"));

TEST_F(Vendors, NonUniformWorkGroupsAreCandidatesWhereTheBuildAllowsThem) {
  fake("vendor=arm");
  EXPECT_THAT(expect_invisible(host("prime -cl-std=CL3.0")), HasSubstr("1 hit"));
  EXPECT_EQ(result_of("mark").candidate.cover, Cover::non_uniform);
  fs::remove(store_path);
  expect_invisible(host("prime -cl-std=CL1.2"));
  EXPECT_NE(result_of("mark").outcome, Outcome::tuned);
}

}  // namespace
}  // namespace lwstune
