#include "common/opencl/kernel_ids.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

constexpr const char* base = R"(#define SCALE 2
#define JOIN(a, b) a##b
float twice(float x) { return SCALE * x; }
float unused(float x) { return x; }
float mix_4(float x) { return x; }
kernel void other(global float* p) { *p = 7; }
kernel void k(global float* p) { *p = twice(*p) + +p[1]; }
kernel void pasting(global float* p) { *p = JOIN(mix_, 4)(*p); }
)";

std::string edited(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string id_of(const ProgramSpec& program, const std::string& kernel = "k") {
  return Config::of(KernelIds(program, identify(program)).of(kernel), kernel, {}).code();
}

using Edits = std::vector<std::pair<std::string_view, std::string_view>>;

TEST(KernelIds, OutlastWhatTheKernelNeverReaches) {
  for (const auto& [from, to] :
       Edits{{"kernel void k", "// Reviewed.\n/* twice */ kernel  void\r\nk"},
             {"*p = twice(*p)", "*p=twice( *p )"},
             {"*p = 7;", "\n#pragma unroll\nfor (int i = 0; i < 9; ++i) p[i] = unused(i);"},
             {"{ return x; }", "{ return -x; }"},
             {"kernel void other", "kernel void added() {}\nkernel void other"},
             {"kernel void other",
              "__constant int pyopencl_defeat_cache_1f = 0;\nkernel void other"}})
    EXPECT_EQ(id_of({.code = edited(base, from, to)}), id_of({.code = base})) << to;
}

TEST(KernelIds, ChangeWithWhateverCanAlterItsCode) {
  for (const auto& [from, to] :
       Edits{{"SCALE 2", "SCALE 3"},
             {"SCALE * x", "SCALE + x"},
             {"+ +p[1]", "++p[1]"},
             {"JOIN(a, b)", "JOIN (a, b)"},
             {"*p = 7;", "\n#undef SCALE\n#define twice(x) x\n"},
             {"*p = 7;", "_Pragma(\"OPENCL FP_CONTRACT OFF\")"},
             {"kernel void other", "#pragma OPENCL FP_CONTRACT OFF\nkernel void other"},
             {"float unused",
              "float __attribute__((overloadable)) twice(int x) { return 0; }\nfloat unused"},
             {"float unused", "typedef int size;\nfloat unused"}})
    EXPECT_NE(id_of({.code = edited(base, from, to)}), id_of({.code = base})) << to;
  EXPECT_NE(id_of({.code = base, .options = "-cl-fast-relaxed-math"}), id_of({.code = base}));
  EXPECT_NE(id_of({.code = edited(base, "mix_4(float x) { return x", "mix_4(float x) { return -x")},
                  "pasting"),
            id_of({.code = base}, "pasting"));
  // A function that only an option names.
  const std::string options = "-Dtwice=unused";
  EXPECT_NE(id_of({.code = edited(base, "{ return x; }", "{ return -x; }"), .options = options}),
            id_of({.code = base, .options = options}));
  const std::string moved = "#undef SCALE\n";
  EXPECT_NE(id_of({.code = edited(base, "float twice", moved + "float twice")}),
            id_of({.code = edited(base, "float unused", moved + "float unused")}));
  const std::string lined = edited(base, "+p[1]", "__LINE__");
  EXPECT_NE(id_of({.code = "\n" + lined}), id_of({.code = lined}));
  const std::string constant = "constant int one = 1;\n" + edited(base, "+p[1]", "one");
  EXPECT_NE(id_of({.code = edited(constant, "= 1", "= 2")}), id_of({.code = constant}));
}

using IncludeFolders = Scratch;

TEST_F(IncludeFolders, CountOnlyByWhatTheyHold) {
  const auto program = [&](const std::string& folder, const std::string& header) {
    write(folder + "/a.h", header);
    return ProgramSpec{.code = std::string("#include <a.h>\n") + base,
                       .options = fmt::format("-I \"{}\" -w", path(folder).string())};
  };
  const ProgramSpec one = program("one", "#define A 1");
  const ProgramSpec two = program("the other", "#define A 1");
  EXPECT_EQ(identify(one).id, identify(two).id);
  EXPECT_NE(identify(one).old_id, identify(two).old_id);
  EXPECT_EQ(id_of(one), id_of(two));
  EXPECT_NE(id_of(one), id_of(program("three", "#define A 2")));
  EXPECT_NE(id_of(program("four", "#define A __FILE__")),
            id_of(program("five", "#define A __FILE__")));
}

}  // namespace

}  // namespace lwstune
