#include "store/formats/workload_file.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

class Workloads : public Scratch {
 protected:
  Workloads() { write("k.cl", "kernel void k() {}"); }
  std::vector<Launch> read(const std::string& fields) const {
    return read_workload(write("w.json", R"({"source": "k.cl", "kernel": "k", )" + fields + "}"));
  }
};

TEST_F(Workloads, HoldEveryKindOfArgument) {
  write("data.bin", "abcdefgh");
  const Launch launch = read(R"("global": [8, 4], "baseline": [2, 2], // As the program does.
    "memory": {"both": {"buffer": "float4", "count": [4, 4], "fill": 2}},
    "args": [{"memory": "both"}, {"memory": "both", "origin": 128}, {"short3": [1, -1, 2]}, null,
             {"buffer": "int", "count": 2, "fill": {"file": "data.bin"}}, {"local": 64},
             {"image": "2d", "size": [4, 2], "order": "rgba", "type": "float", "fill": "random"}])")
                            .at(0);
  EXPECT_EQ(launch.baseline, (Size{2, 2}));
  ASSERT_EQ(launch.memory.size(), 3);
  EXPECT_EQ(launch.memory[0].size, Bytes{256});
  EXPECT_EQ(std::get<MemoryArgument>(launch.arguments[1]).size, Bytes{128});
  EXPECT_EQ(std::get<ScalarArgument>(launch.arguments[2]).bytes,
            std::string("\1\0\xff\xff\2\0\0\0", 8));
  EXPECT_EQ(contents(launch.memory[1]), "abcdefgh");
  EXPECT_EQ(contents(launch.memory[2]).size(), 128);
}

TEST_F(Workloads, LaunchesInheritFromTheTop) {
  const auto launches = read(R"("args": [], "global": 4, "launches": [{}, {"global": 8}])");
  EXPECT_EQ(launches.at(0).global, Size{4});
  EXPECT_EQ(launches.at(1).global, Size{8});
}

TEST_F(Workloads, MayComeFromAWindowsEditor) {
  const fs::path file = write(
      "w.json",
      "\xef\xbb\xbf{\"source\": \"k.cl\",\r\n\"kernel\": \"k\", \"global\": 4, \"args\": []}\r\n");
  EXPECT_EQ(read_workload(file).at(0).global, Size{4});
}

TEST_F(Workloads, AFaultNamesTheFileAndTheField) {
  const std::pair<std::string, std::string> faults[] = {
      {R"("args": [])", "global: this field is missing"},
      {R"("global": 0, "args": [])", "global: expected at least 1"},
      {R"("global": [1, 2, 3, 4], "args": [])", "global: expected one to three"},
      {R"("global": 8, "global": 8)", R"(the field "global" is given twice)"},
      {R"("global": 8, "local": 4, "args": [])", "local: without parameters"},
      {R"("global": 8, "lokal": 4, "args": [])", "lokal: unknown field"},
      {R"("global": 8, "baseline": 3, "args": [])", "baseline: it does not divide"},
      {R"("global": 8, "args": [3])", "args[0]: give the type too"},
      {R"("global": 8, "args": [{"uchar": 256}])", "args[0].uchar: 256 does not fit"},
      {R"("global": 8, "args": [{"memory": "x"}])", "args[0].memory: 'x' is not declared"},
      {R"("global": 8, "args": [{"buffer": "int", "count": 1e13}])",
       "args[0]: this is over the limit"},
      {R"("global": 8, "args": [{"buffer": "int", "count": 1, "fill": {"file": "no"}}])",
       "args[0].fill.file: cannot read"},
      {R"("version": 2)", "version: this file is from a newer"},
      {R"("global": 8,)", "not JSON"}};
  for (const auto& fault : faults) {
    EXPECT_THAT(complaint([&] { read(fault.first); }), HasSubstr("w.json: " + fault.second));
  }
}

}  // namespace
}  // namespace lwstune
