#include "tests/support.hpp"

namespace lwstune {
namespace {

class Package : public Scratch {
 protected:
  std::string shell(const std::string& line) const {
    const Ran ran = execute({"bash", "-ec", line});
    EXPECT_EQ(ran.status, 0) << line << '\n' << ran.out << ran.err;
    return ran.out;
  }

  void install() {
    variables["BUILD"] = build_dir;
    variables["SOURCE"] = source_dir;
    shell(
        R"(cmake --install "$BUILD" --prefix first; mv first moved; cp -r "$SOURCE/tuner/library/examples" .)");
  }
};

TEST_F(Package, ServesAConsumerThroughCMakeAndPkgConfig) {
  if (!std::string_view(LWSTUNE_SANITIZER).empty())
    GTEST_SKIP() << "a consumer is not built with the sanitizer";
  install();
  shell("cmake -S examples -B out -G Ninja -DCMAKE_PREFIX_PATH=$PWD/moved; cmake --build out");
  const std::string classify = "out/classify moved/share/lwstune/kernels 32 1";
  EXPECT_THAT(shell(classify),
              testing::ContainsRegex(
                  "5 built from source, 0 from binaries, [5-9] swept\nmatches the CPU\n"));
  EXPECT_THAT(
      shell(classify),
      testing::EndsWith("0 built from source, 5 from binaries, 0 swept\nmatches the CPU\n"));

  EXPECT_THAT(shell("export PKG_CONFIG_PATH=$(dirname $(find $PWD/moved -name lwstune.pc)); "
                    "cc -std=c11 -Wall -Wpedantic -Werror examples/minimal.c "
                    "$(pkg-config --cflags "
                    "--libs lwstune OpenCL); "
                    "LD_LIBRARY_PATH=$(pkg-config --variable libdir lwstune) ./a.out"),
              testing::StartsWith("5, in groups of "));
  EXPECT_EQ(result_of("bump").outcome, Outcome::tuned);
}

TEST_F(Package, AProjectKeepsItsStandardAndOneThatNamesNoneGetsCxx20) {
  install();
  write("standard.cpp",
        "#include <lwstune/lwstune.hpp>\nstatic_assert(__cplusplus / 100 == YEAR);");
  write("CMakeLists.txt", R"(
      cmake_minimum_required(VERSION 3.16)
      project(consumer CXX)
      find_package(lwstune REQUIRED)
      foreach(name unnamed by_property by_feature by_flag)
        add_library(${name} OBJECT standard.cpp)
        target_link_libraries(${name} PRIVATE lwstune::lwstune)
        target_compile_definitions(${name} PRIVATE YEAR=$<IF:$<STREQUAL:${name},unnamed>,2020,2017>)
      endforeach()
      set_property(TARGET by_property PROPERTY CXX_STANDARD 17)
      target_compile_features(by_feature PRIVATE cxx_std_17)
      target_compile_options(by_flag PRIVATE -std=c++17))");
  shell("cmake -B out -G Ninja -DCMAKE_PREFIX_PATH=$PWD/moved; cmake --build out");
}

TEST_F(Package, PipInstallsTheCommandAndTheModule) {
  if (!std::string_view(LWSTUNE_SANITIZER).empty())
    GTEST_SKIP() << "Python is not built with the sanitizer";
  variables["LWSTUNE_BUILD_DIR"] = build_dir;
  variables["SOURCE"] = source_dir;
  shell(R"(/usr/bin/python3 -m venv --system-site-packages python
           python/bin/pip install --quiet --no-index --no-deps --no-build-isolation "$SOURCE"
           python/bin/python -B "$SOURCE/tests/tuner/library/python_test.py")");
  EXPECT_THAT(shell("python/bin/lwstune list"), HasSubstr("bump"));
}

TEST_F(Package, OneCallTunesAProgramThatLaunchesInPlaceByItself) {
  const fs::path log = path("groups");
  fake("log=" + log.native());
  EXPECT_EQ(execute({build_dir / "examples/hook"}).out, "2047 2047\n");
  const Result result = result_of("grow");
  EXPECT_EQ(result.outcome, Outcome::tuned);
  const std::vector<std::string> groups = words(read_file(log));
  EXPECT_EQ(groups.front(), "1");
  EXPECT_EQ(groups.back(), result.candidate.local.text());
}

TEST_F(Package, TheLibraryExportsOnlyItsInterface) {
  const std::string symbols = execute({"nm", "-DC", "--defined-only", "--format=just-symbols",
                                       library_dir / "../liblwstune.so.0"})
                                  .out;
  EXPECT_THAT(symbols, HasSubstr("lwstune_enqueue@@LWSTUNE_0"));
  for (const std::string_view name : split(trimmed(symbols), '\n')) {
    EXPECT_THAT(
        std::string(name),
        testing::ContainsRegex("^(LWSTUNE_0|lwstune_|([a-z ]+ for "
                               ")?lwstune::(Tuner|Kernel|Profiler|Size|Error|OpenclError|Operation|"
                               "Recording|attach|tune_now|make_queue|make_context)\\b)"));
  }
}

TEST_F(Package, TheManPageAndCompletionKnowEveryCommand) {
  install();
  const std::string complete =
      "PATH=$PWD/moved/bin:$PATH; . moved/share/bash-completion/completions/lwstune; "
      "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _lwstune lwstune; echo -n ${COMPREPLY[@]}";
  const std::vector<std::string> commands = words(shell("COMP_WORDS=(lwstune ''); " + complete));
  EXPECT_THAT(commands, testing::IsSupersetOf({"tune", "serve"}));
  for (const std::string& name : commands)
    EXPECT_THAT(read_file(path("moved/share/man/man1/lwstune.1")), HasSubstr(".B " + name + "\n"));
  EXPECT_EQ(shell("COMP_WORDS=(lwstune tune --bud); " + complete), "--budget");
}

TEST_F(Package, TheLibrarysOwnLaunchesPassBeneathTheInterceptor) {
  EXPECT_THAT(lwstune("run --stats", {build_dir / "examples/minimal"}).err,
              HasSubstr("0 launches"));
  EXPECT_EQ(result_of("bump").outcome, Outcome::tuned);
}

}  // namespace
}  // namespace lwstune
