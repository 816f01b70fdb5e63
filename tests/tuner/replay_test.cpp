#include "common/opencl/origin.hpp"
#include "common/text.hpp"
#include "store/formats/workload_file.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

// --trust lets a kernel through that can tell its size, which stands in for a compiler that treats
// sizes differently.
class Replays : public Scratch {
 protected:
  Result tune(const std::string& body,
              const std::string& in = R"({"buffer": "float", "count": 4096, "fill": "random"})",
              const std::string& more = "") {
    fs::remove(store_path);
    write("k.cl",
          "typedef float real;\nkernel void k(global real* out, global real* in, real alpha) { "
          "const size_t i = get_global_id(0); " +
              body + " }");
    write("w.json",
          fmt::format(R"({{"source": "k.cl", "kernel": "k", "global": 4096, "baseline": 1, {}
        "args": [{{"buffer": "float", "count": 4096}}, {}, {{"float": 1}}]}})",
                      more, in));
    lwstune("tune --trust w.json");
    return result_of("k");
  }
};

TEST_F(Replays, ThatChangeNothingClearNothing) {
  EXPECT_EQ(
      tune("out[i] = in[i] * get_local_size(0);", R"({"buffer": "float", "count": 4096})").reason,
      Reason::nothing_changed);
}

TEST_F(Replays, VaryFloatsInSignAndSizeAndScalarsToo) {
  for (const std::string hidden : {"in[i] < 0", "in[i] > 70000", "alpha != 1", "alpha < 0"}) {
    const Result result = tune("out[i] = " + hidden + " ? get_local_size(0) : in[i] + 1;");
    EXPECT_EQ(result.reason, Reason::output_differs) << hidden;
    EXPECT_EQ(result.detail, "with varied inputs");
  }
  EXPECT_EQ(tune("out[i] = alpha * in[i] + 1;").outcome, Outcome::tuned);
}

TEST_F(Replays, PermuteWhereNewValuesLeadOutOfBounds) {
  EXPECT_EQ(tune("out[i] = in[(long)(in[i] * 4000) * (in[i] < 0 ? 1L << 30 : 1)];").outcome,
            Outcome::tuned);
}

TEST_F(Replays, VerifyAVariantOnEverySetOfArguments) {
  write("k.cl",
        "kernel void k(global int* out, int n) { out[get_global_id(0)] = min(n, GROUP == 64 ? 4 : "
        "n); }");
  write(
      "w.json",
      R"({"source": "k.cl", "kernel": "k", "problem": {"N": 4096}, "parameters": {"GROUP": [1, 64]}, "global": "N", "local": "GROUP",
      "launches": [{"args": [{"buffer": "int", "count": 4096}, {"int": 2}]}, {"args": [{"buffer": "int", "count": 4096}, {"int": 9}]}]})");
  lwstune("tune w.json");
  EXPECT_EQ(result_of("k").reason, Reason::output_differs);
}

TEST_F(Replays, GetRealInputAfterAWarmUpOnZeros) {
  expect_invisible(host("warm_up"), "--no-binaries --keep kept");
  const std::vector<fs::path> files = workload_files(path("kept"));
  ASSERT_THAT(files, Not(IsEmpty()));
  for (const fs::path& file : files)
    EXPECT_EQ(contents(read_workload(file).at(0).memory.at(0))[0], 9);
}

TEST_F(Replays, BuildTheHeadersThatTheProgramBuilt) {
  write("twist.cl",
        "#include \"step.h\"\nkernel void twist(global uint* data, uint factor) { "
        "data[get_global_id(0)] += STEP; }");
  expect_invisible(host("edits_header -I."));
  EXPECT_EQ(result_of("twist").reason, Reason::not_shape_free);
}

TEST(DriverVariables, BelongToTheIdUnlessKnownToBeHarmless) {
  for (const char* name : {"POCL_WORK_GROUP_METHOD", "POCL_NOT_INVENTED_YET",
                           "CL_CONFIG_USE_VECTORIZER", "IGC_Anything"})
    EXPECT_TRUE(is_compiler_variable(name)) << name;
  for (const char* name : {"POCL_CACHE_DIR", "CUDA_VISIBLE_DEVICES", "CUDA_HOME", "PATH"})
    EXPECT_FALSE(is_compiler_variable(name)) << name;
}

}  // namespace

}  // namespace lwstune
