#include "tests/support.hpp"

namespace lwstune {
namespace {

constexpr const char* served = "1 served from the store, 0 from source";

class Binaries : public Scratch {
 protected:
  void write_kernel(const std::string& before, const std::string& step) const {
    write("twist.cl",
          before +
              "\nkernel void twist(global uint* data, uint factor) { data[get_global_id(0)] += " +
              step + "; }");
  }
  // Also expects the bare program's output.
  std::string counts(const CommandLine& program) const {
    const Ran ran = lwstune("run --stats", program);
    EXPECT_EQ(ran.out, execute(program).out);
    return ran.err;
  }
};

TEST_F(Binaries, AServedProgramAnswersAsOneBuiltFromSource) {
  EXPECT_THAT(expect_invisible(host("questions")), HasSubstr("2 served from the store"));
}

TEST_F(Binaries, AndSoDoesOneWhoseDriverForgetsItsArguments) {
  fake("binaries=forgetful");
  EXPECT_THAT(expect_invisible(host("questions")), HasSubstr("2 served from the store"));
}

TEST_F(Binaries, NothingIsCompiledWithAnEmptyDriverCache) {
  lwstune("tune", host("plain"));
  variables["POCL_CACHE_DIR"] = path("empty");
  variables["POCL_DEBUG"] = "llvm";
  const Ran ran = lwstune("run --stats", host("plain"));
  EXPECT_THAT(ran.err, HasSubstr(served));
  EXPECT_THAT(ran.err, Not(HasSubstr("llvm_codegen")));
  variables["POCL_CACHE_DIR"] = path("also empty");
  EXPECT_THAT(execute(host("plain")).err, HasSubstr("llvm_codegen"));
}

TEST_F(Binaries, AProgramWithNothingToTuneIsStoredToo) {
  EXPECT_THAT(expect_invisible(host("own_size 4")), HasSubstr(served));
  EXPECT_EQ(result_of("own_size").outcome, Outcome::skipped);
}

TEST_F(Binaries, CanBeSwitchedOff) {
  lwstune("tune --no-binaries", host("plain"));
  EXPECT_THAT(store().binaries(), IsEmpty());
  lwstune("tune", host("plain"));
  EXPECT_THAT(lwstune("run --stats --no-binaries", host("plain")).err, HasSubstr(" 0 served"));
}

TEST_F(Binaries, AChangedSourceOptionHeaderOrVariableIsAMiss) {
  const auto miss = testing::AllOf(HasSubstr("1 miss"), HasSubstr("1 no-binary"));
  write_kernel("#include \"outer.h\"", "STEP + EXTRA");
  write("outer.h", "#include \"sub/inner.h\"\n#ifndef EXTRA\n#define EXTRA 0\n#endif\n");
  write("sub/inner.h", "#define STEP 1\n");
  const CommandLine program = host("from_file -I.");
  EXPECT_THAT(expect_invisible(program), HasSubstr(served));
  EXPECT_THAT(counts({host_path, "from_file", "-I. -DEXTRA=1"}), miss);
  variables["POCL_EXTRA_BUILD_FLAGS"] = "-DEXTRA=2";
  EXPECT_THAT(counts(program), miss);
  variables.erase("POCL_EXTRA_BUILD_FLAGS");
  write("sub/inner.h", "#define STEP 2\n");
  EXPECT_THAT(counts(program), miss);
  write("sub/inner.h", "#define STEP 1\n");
  EXPECT_THAT(counts(program), HasSubstr(served));
  write_kernel("#include \"outer.h\"", "STEP - EXTRA");
  EXPECT_THAT(counts(program), miss);
}

TEST_F(Binaries, WhatCannotBeServedFaithfullyIsCountedByReason) {
  write_kernel("", "sizeof(__DATE__)");
  EXPECT_THAT(expect_invisible(host("from_file")), HasSubstr("1 time-macro"));
  write("step.h", "#define STEP 1\n");
  write_kernel("#if __has_include(\"step.h\")\n#include \"step.h\"\n#endif", "STEP");
  EXPECT_THAT(expect_invisible(host("from_file -I.")),
              HasSubstr("from source (1 unpinned-include)"));
  EXPECT_THAT(store().binaries(), IsEmpty());
}

TEST_F(Binaries, ATruncatedOneNeverReachesTheDriverAndIsReplaced) {
  lwstune("tune", host("plain"));
  store().database().run("UPDATE binaries SET bytes = substr(bytes, 1, length(bytes) / 2)");
  EXPECT_THAT(counts(host("plain")),
              testing::AllOf(HasSubstr("1 binary-rejected"), HasSubstr("1 hit")));
  lwstune("tune", host("plain"));
  EXPECT_THAT(counts(host("plain")), HasSubstr(served));
}

TEST_F(Binaries, OneThatTheDriverRefusesFallsBackToSource) {
  fake("");
  lwstune("tune", host("plain"));
  fake("binaries=refused");
  EXPECT_THAT(counts(host("plain")), HasSubstr("1 binary-rejected"));
}

TEST_F(Binaries, ReferenceCountsStayLevelOverFiveHundredLoads) {
  lwstune("tune", host("plain"));
  const Ran many = lwstune("run --stats", host("cycles 500"));
  EXPECT_THAT(many.err, HasSubstr("500 served"));
  // The driver may not yet have let go of the last launch.
  EXPECT_LE(std::stoi(many.out), std::stoi(execute(host("cycles 1")).out) + 3);
}

TEST_F(Binaries, AHostsOwnCacheHitsThroughItsAlias) {
  lwstune("tune", host("own_cache"));
  EXPECT_THAT(counts(host("own_cache")), HasSubstr("1 hit"));
  // A cache that is filled under `run` is known too.
  fs::remove(path("cache.bin"));
  lwstune("run", host("own_cache"));
  EXPECT_THAT(counts(host("own_cache")), HasSubstr("1 hit"));
}

TEST_F(Binaries, OneOfUnknownOriginIsSkippedWithTheRemedy) {
  execute(host("own_cache"));
  EXPECT_THAT(lwstune("tune", host("own_cache")).err,
              HasSubstr("clear the program's own kernel cache once"));
  EXPECT_EQ(result_of("twist").reason, Reason::no_source);
  EXPECT_THAT(expect_invisible(host("own_cache"), "--trust"), HasSubstr("1 hit"));
  EXPECT_TRUE(result_of("twist").trusted);
}

}  // namespace
}  // namespace lwstune
