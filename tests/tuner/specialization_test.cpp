#include "store/formats/json.hpp"

#include <algorithm>

#include "tests/support.hpp"

namespace lwstune {
namespace {

class Copies : public Scratch {
 protected:
  Copies() { fake("copies=0.1"); }

  Result copy_of(const std::string& kernel) const {
    for (const Result& result : store().results_of_kernel(kernel)) {
      if (result.candidate.specialization) return result;
    }
    fail("{} has no copy", kernel);
  }

  // Also expects the bare program's output.
  Json counts(const CommandLine& program, const std::string& options = "") const {
    const Ran ran = lwstune("run --json " + options, program);
    EXPECT_EQ(ran.out, execute(program).out) << program.back();
    return Json::parse(ran.err);
  }
};

TEST_F(Copies, FreeAKernelThatIndexesByGroupAndRunOnlyWhileTheirGuardsHold) {
  EXPECT_THAT(lwstune("tune", host("pile")).err, HasSubstr("tune --specialize"));
  EXPECT_THAT(expect_invisible(host("pile"), "--specialize"), HasSubstr("4 hits (4 specialized)"));
  const Result copy = copy_of("pile");
  EXPECT_THAT(copy.guards.unaliased, ElementsAre(0, 1));
  EXPECT_EQ(copy.guards.scalars.at(2), std::string("\4\0\0\0", 4));
  EXPECT_TRUE(copy.candidate.specialization->has_virtual_ids);
  EXPECT_GT(copy.candidate.local[0], 2);

  for (const std::string later : {"twice", "part", "host_pointer", "clone", "thread", "offset"})
    EXPECT_EQ(counts(host("pile " + later))["specialized"], 3) << later;
  EXPECT_EQ(counts(host("pile scalar"))["specialized"], 1000);
  EXPECT_EQ(counts(host("pile new"))["specialized"], 4);
  EXPECT_EQ(counts(host("pile"), "--no-specialize")["specialized"], 0);
  EXPECT_THAT(lwstune("tune --specialize", host("pile")).err, HasSubstr("Swept 0"));
}

TEST_F(Copies, AreToldToTheKernelsAuthor) {
  lwstune("tune --specialize", host("pile"));
  EXPECT_THAT(lwstune("show pile").out,
              testing::AllOf(HasSubstr("add `restrict` to out and in"), HasSubstr("steps = 4"),
                             HasSubstr("winner")));
  const Json row = Json::parse(lwstune("list --json").out).at(0);
  EXPECT_EQ(row["specialization"]["restrict"], Json::array({0, 1}));
  EXPECT_EQ(row["size_gain"], 1);
  EXPECT_THAT(lwstune("report").out, HasSubstr("1.00x from sizes alone"));
  EXPECT_THAT(lwstune("show other").err, HasSubstr("no kernel in the store"));
}

TEST_F(Copies, RunFromAShippedStoreWithNoCompile) {
  lwstune("tune --specialize", host("pile"));
  lwstune("export shipped.db");
  lwstune("import shipped.db --store sizes.db");
  EXPECT_EQ(counts(host("pile"), "--store sizes.db")["specialized"], 0);
  variables["POCL_CACHE_DIR"] = path("empty");
  variables["POCL_DEBUG"] = "llvm";
  EXPECT_THAT(lwstune("run --stats --store new.db --shipped-store shipped.db", host("pile")).err,
              testing::AllOf(HasSubstr("4 specialized"), Not(HasSubstr("llvm_codegen"))));
}

TEST_F(Copies, InTroubleCostOneWarning) {
  lwstune("tune --specialize", host("pile"));
  const auto expect_one_warning = [&] {
    const Ran ran = lwstune("run", host("pile"));
    EXPECT_EQ(ran.out, execute(host("pile")).out);
    EXPECT_THAT(ran.err, HasSubstr("stored copy"));
    EXPECT_EQ(std::ranges::count(ran.err, '\n'), 1);
  };
  fake("refuse=copies");
  expect_one_warning();
  fake("");
  store().database().run("UPDATE binaries SET bytes = 'x' WHERE program = ?",
                         copy_of("pile").candidate_program.text);
  expect_one_warning();
}

TEST_F(Copies, CannotBeSeenThroughQueries) {
  EXPECT_THAT(expect_invisible(host("copy_questions"), "--specialize"), HasSubstr("1 specialized"));
}

TEST_F(Copies, AreNeverMadeOfKernelsWithVariablesOrPrintf) {
  for (const std::string kernel : {"counts", "prints"})
    EXPECT_THAT(expect_invisible(host("special " + kernel), "--specialize"),
                Not(HasSubstr("specialized")))
        << kernel;
}

TEST_F(Copies, ReachKernelsThatMacrosDeclareAndThatCallKernels) {
  EXPECT_THAT(expect_invisible(host("special calls"), "--specialize"), HasSubstr("2 specialized"));
}

TEST_F(Copies, OfAKernelWithABarrierKeepItsSizeAndTakeOnlyConstants) {
  EXPECT_THAT(expect_invisible(host("special swaps"), "--specialize"), HasSubstr("2 specialized"));
  const Candidate copy = copy_of("swaps").candidate;
  EXPECT_EQ(copy.local, Size{2});
  EXPECT_THAT(copy.specialization->restricted, IsEmpty());
  EXPECT_TRUE(copy.specialization->constants.contains(2));
}

TEST_F(Copies, TakeImagesAndSamplers) {
  EXPECT_THAT(expect_invisible(host("images"), "--specialize"), HasSubstr("1 specialized"));
}

TEST_F(Copies, DoSeveralItemsEachAndPadAPrimeRangeInAWorkloadFile) {
  write("k.cl",
        "kernel void k(global int* out, int n) { out[get_global_id(1) * 127 + get_global_id(0)] += "
        "n + get_global_size(1); }");
  write(
      "w.json",
      R"({"source": "k.cl", "kernel": "k", "global": [127, 61], "args": [{"buffer": "int", "count": 8192}, {"int": 1}]})");
  lwstune("tune --specialize w.json");
  const Candidate copy = copy_of("k").candidate;
  EXPECT_EQ(copy.specialization->items, 4);
  EXPECT_EQ(copy.cover, Cover::round_up);
}

TEST_F(Copies, ThatGainNothingAreNotKept) {
  fake("copies=9");
  EXPECT_THAT(expect_invisible(host("pile"), "--specialize"), Not(HasSubstr("specialized")));
  EXPECT_EQ(store().binaries().size(), 1);
}

}  // namespace
}  // namespace lwstune
