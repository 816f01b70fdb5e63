#include "common/expression.hpp"
#include "store/formats/acl_file.hpp"
#include "store/formats/workload_file.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

TEST(AclFiles, ReadTheSameHoweverASpreadsheetSavedThem) {
  for (const char* text :
       {"lws;;;\r\nconv;4;2;1\r\n", "lws,,,\nconv,4,2,1\n", "\"lws\"\n\"conv\";\"4\";\"2\";\"1\"\n",
        "conv\t4\t2\t1", "sep=;\nconv;4,0;2,00;1\n", "\"conv;4;2;1\"\n", "conv;4;2;1,,\n",
        "id,x,y,z\rconv,4.0,2.0,1.0\r,,,\r"})
    EXPECT_THAT(parse_acl(text), ElementsAre(AclRow{"conv", {4, 2, 1}})) << text;
  EXPECT_THAT(complaint([] { parse_acl("conv;1.000;1;1"); }), HasSubstr("thousands separator"));
}

TEST(Expressions, MeanWhatTheyWouldInPythonOrC) {
  const Expression::Scope scope{{"A", 7}, {"B", 2}};
  for (const auto& [text, value] : {std::pair<const char*, double>{"1 <= A <= 4", 0},
                                    {"1 <= B <= 4", 1},
                                    {"A // B", 3},
                                    {"ceil(A / B)", 4},
                                    {"-B ** 2", -4},
                                    {"not A < B and B == 2", 1},
                                    {"A < B || !B", 0},
                                    {"A > B ? A % B : 9", 1},
                                    {"round_up(A, 4)", 8}})
    EXPECT_EQ(Expression("test", text, scope).value(), value) << text;
  EXPECT_THAT(complaint([&] { Expression("test", "A < B == 0", scope); }),
              HasSubstr("add parentheses"));
  EXPECT_THAT(complaint([&] { Expression("test", std::string(1000, '('), scope); }),
              HasSubstr("too deeply"));
}

class TypedFiles : public Scratch {
 protected:
  TypedFiles() {
    write("k.cl", "kernel void k(global int* out, int n) { out[get_global_id(0)] = n; }");
  }
  std::string tune(const std::string& fields, const std::string& scalar = R"({"int": 1})") const {
    write(
        "w.json",
        fmt::format(
            R"({{"source": "k.cl", "kernel": "k", "args": [{{"buffer": "int", "count": 4096}}, {}], {}}})",
            scalar, fields));
    return lwstune("tune w.json").err;
  }
};

TEST_F(TypedFiles, AScalarOfAnotherTypeIsRefused) {
  EXPECT_THAT(tune(R"("global": 64)", R"({"float": 1})"), HasSubstr("takes int here, not float"));
}

TEST_F(TypedFiles, NoVariantIsDroppedInSilence) {
  EXPECT_THAT(tune(R"("problem": {"N": 100}, "parameters": {"PER": [1, 3]}, "global": "N / PER")"),
              HasSubstr("1 of 2 variants are left out"));
}

TEST_F(TypedFiles, AnotherTunersJsonIsNamed) {
  write("cache.json", R"({"device_name": "x", "tune_params_keys": ["block_size_x"], "cache": {)");
  for (const char* verb : {"import", "tune", "replay"})
    EXPECT_THAT(lwstune(fmt::format("{} cache.json", verb)).err,
                HasSubstr("Kernel Tuner's cache file"));
}

TEST_F(TypedFiles, LaunchesCannotMultiplyPastTheLimit) {
  std::string launches = "{}";
  for (int launch = 0; launch < 2000; ++launch) launches += ",{}";
  EXPECT_THAT(tune(R"("global": 64, "launches": [)" + launches + "]",
                   R"({"bytes": ")" + std::string(40'000, '0') + "\"}"),
              HasSubstr("over the limit"));
}

}  // namespace

}  // namespace lwstune
