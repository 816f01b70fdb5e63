// Parameters as Kernel Tuner's users write them, and the community's T1 and T4 files.
#include <lwstune/lwstune.hpp>

#include "store/formats/json.hpp"
#include "tests/tuner/library/fixture.hpp"

namespace lwstune {
namespace {

class Parameters : public WithContext {
 protected:
  Parameters() {
    write("f.cl",
          "kernel void f(global int* x, int n) { if (get_global_id(0) < n) x[get_global_id(0)] = "
          "(TYPE)300 + 0 * UNROLL; }");
  }

  void write_workload(const std::string& expected, int fill = 0) const {
    write("f.json", fmt::format(R"({{"source": "f.cl", "kernel": "f", "problem": {{"N": 262144}},
        "parameters": {{"GROUP": [2, 64], "TYPE": ["int", "char"], "UNROLL": [false, true]}},
        "constraints": ["not UNROLL or 2 < GROUP // 2 <= 32"], "global": "N", "local": "GROUP",
        "args": [{{"buffer": "int", "count": "N", "fill": {}, "expected": {}}}, {{"int": "N"}}]}})",
                                fill, expected));
  }
};

TEST_F(Parameters, EveryVariantIsListedAndTheLibraryFindsTheWinner) {
  write_workload("300");
  const Ran ran = lwstune("tune f.json");
  EXPECT_THAT(ran.out, testing::ContainsRegex("GROUP=2 TYPE=char UNROLL=0 .*changes the output"))
      << ran.err;
  EXPECT_THAT(ran.out, Not(HasSubstr("GROUP=2 TYPE=int UNROLL=1")));
  EXPECT_THAT(ran.out, HasSubstr("-DGROUP=64 -DTYPE=int"));

  Tuner tuner = make_tuner();
  tuner.add_file(path("f.json"));
  EXPECT_THAT(tuner.defines("f", {items}).value_or(""), HasSubstr("-DGROUP=64 -DTYPE=int"));
  tuner.enqueue(queue.get(), tuner.kernel("f").args(data.get(), int{items}), {{items}});
  EXPECT_THAT(values(data), ElementsAre(300));
  EXPECT_EQ(tuner.activity().swept, 0);
}

TEST_F(Parameters, ChangedArgumentsAreTunedAgain) {
  write_workload("300");
  lwstune("tune f.json");
  EXPECT_THAT(lwstune("tune f.json").out, HasSubstr("Swept 0 "));
  write_workload("300", 7);
  EXPECT_THAT(lwstune("tune f.json").out, HasSubstr("Swept 1 "));
  write_workload("44");
  EXPECT_THAT(lwstune("tune f.json").err, HasSubstr("element 0 is 300, not 44"));
}

TEST_F(Parameters, AT1FileIsTunedAndT4ResultsAreWritten) {
  write("t1.json", R"json({
      "ConfigurationSpace": {
        "TuningParameters": [{"Name": "GROUP", "Type": "int", "Values": "[2**i for i in range(4, 8)]"},
                             {"Name": "TYPE", "Type": "string", "Values": "['int', 'nothing']"}],
        "Conditions": [{"Expression": "TYPE == 'int' or GROUP == 16", "Parameters": ["TYPE", "GROUP"]}]},
      "KernelSpecification": {
        "Language": "OpenCL", "KernelName": "f", "KernelFile": "f.cl", "CompilerOptions": ["-DUNROLL=0"],
        "GlobalSizeType": "OpenCL", "GlobalSize": {"X": "65536"}, "LocalSize": {"X": "GROUP"},
        "Arguments": [{"Name": "x", "Type": "int32", "MemoryType": "Vector", "Size": 65536, "FillType": "Constant", "FillValue": 0},
                      {"Name": "n", "Type": "int32", "MemoryType": "Scalar", "FillValue": 65536}]}})json");
  const Ran ran = lwstune("tune t1.json");
  EXPECT_THAT(ran.out, HasSubstr("-DGROUP=64 -DTYPE=int")) << ran.err;
  EXPECT_EQ(lwstune("export --format t4 t4.json").status, 0);
  const Json file = Json::parse(read_file(path("t4.json")));
  EXPECT_EQ(file.at("schema_version"), "1.0.0");
  std::map<std::string, std::string> verdicts;
  for (const Json& row : file.at("results")) {
    verdicts[dump(row.at("configuration").at("GROUP")) +
             row.at("configuration").at("TYPE").get<std::string>()] = row.at("invalidity");
    EXPECT_TRUE(row.contains("times") && row.contains("correctness"));
  }
  EXPECT_EQ(verdicts, (std::map<std::string, std::string>{{"16int", "correct"},
                                                          {"32int", "correct"},
                                                          {"64int", "correct"},
                                                          {"128int", "correct"},
                                                          {"16nothing", "compile"}}));
}

}  // namespace
}  // namespace lwstune
