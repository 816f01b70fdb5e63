#include "common/text.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

struct Manner {
  const char* name;
  const char* scenario;
  const char* counts;
};

class AnyHost : public Scratch, public testing::WithParamInterface<Manner> {};

TEST_P(AnyHost, SeesNoDifference) {
  EXPECT_THAT(expect_invisible(host(GetParam().scenario)), HasSubstr(GetParam().counts));
}

INSTANTIATE_TEST_SUITE_P(
    Manners, AnyHost,
    testing::Values(Manner{"Threads", "threads", " 60 hits"},
                    Manner{"SubDevice", "sub_device", " 1 hit"},
                    Manner{"LateUserEvent", "late_event", " 2 hits"},
                    Manner{"OutOfOrderQueue", "late_event out-of-order", " 2 hits"},
                    Manner{"LaunchInCallback", "callback", " 1 hit"},
                    Manner{"ReusedHandles", "reused_handles", " 10 hits, 0 misses, 10 left alone"},
                    Manner{"ClonedKernel", "cloned", " 1 hit"},
                    Manner{"ForkAndExec", "children", " 2 hits"},
                    Manner{"CallsAfterExit", "after_exit", " 2 hits"},
                    Manner{"OwnSqlite", "own_sqlite", " 1 hit"},
                    Manner{"ConfiguresSqlite", "configures_sqlite", " 1 hit"},
                    Manner{"IllegalLaunches", "mistakes", "1 launch: 1 hit"},
                    Manner{"AsksForTimestamps", "introspection", " 1 hit"},
                    Manner{"EnabledTimestamps", "introspection profiling", " 1 hit"},
                    Manner{"BufferOverSvm", "over_svm", " 1 hit"},
                    Manner{"CompileAndLink", "linked", " 1 hit"}),
    [](const auto& info) { return info.param.name; });

using Hosts = Scratch;

TEST_F(Hosts, EachDeviceOfAContextGetsItsOwnResult) {
  variables["POCL_DEVICES"] = "pthread basic";
  const std::string counts = expect_invisible(host("two_devices"));
  EXPECT_THAT(counts, HasSubstr("2 hits"));
  EXPECT_THAT(counts, HasSubstr("1 several-devices"));
  EXPECT_EQ(store().devices().size(), 2);
}

TEST_F(Hosts, IlIsLeftAloneUnlessTrusted) {
  fake("il=text");
  EXPECT_THAT(expect_invisible(host("from_il")), HasSubstr("1 no-source"));
  EXPECT_THAT(expect_invisible(host("from_il"), "--trust"), HasSubstr("1 hit"));
}

class Injection : public Scratch, public testing::WithParamInterface<std::string> {
 protected:
  Injection() {
    if (GetParam() != "deaf") {
      variables["LWSTUNE_DOOR"] = GetParam();
      return;
    }
    // The system's loader, made to ignore layers as NVIDIA's does.
    const std::string linked = execute({"ldd", host_path}).out;
    const size_t start = linked.find('/', linked.find("libOpenCL"));
    std::string loader = read_file(linked.substr(start, linked.find(' ', start) - start));
    for (const std::string_view word : {"OPENCL_LAYERS", "clInitLayer"}) {
      for (size_t at = 0; (at = loader.find(word)) != std::string::npos;) loader[at] = 'x';
    }
    variables["LD_LIBRARY_PATH"] = write("deaf/libOpenCL.so.1", loader).parent_path();
    fs::create_symlink("libOpenCL.so.1", path("deaf/libOpenCL.so"));
  }
  const std::string opener = build_dir / "tests/test_opener";
};

TEST_P(Injection, ReachALinkedProgramThroughAShell) {
  EXPECT_THAT(expect_invisible({"sh", "-c", "cd / && " + host_path}), HasSubstr("1 launch: 1 hit"));
}

TEST_P(Injection, ReachAnExtensionModule) {
  EXPECT_THAT(expect_invisible({opener, build_dir / "tests/libtest_plugin.so", "work"}),
              HasSubstr("1 launch: 1 hit"));
}

TEST_P(Injection, ReachALoaderThatIsOpenedByName) {
  for (const char* name : {"libOpenCL.so", "libOpenCL.so.1"}) {
    const Ran ran = lwstune("tune", {opener, name, "clGetPlatformIDs"});
    EXPECT_EQ(ran.out, "1\n");
    EXPECT_THAT(ran.err, HasSubstr("used OpenCL but launched no kernel"));
  }
}

TEST_P(Injection, InterceptOnceInsideAnotherLwstune) {
  lwstune("tune", host("plain"));
  EXPECT_THAT(lwstune("run", command("run --stats", host("plain"))).err,
              HasSubstr("1 launch: 1 hit"));
}

INSTANTIATE_TEST_SUITE_P(Loaders, Injection, testing::Values("layer", "shim", "deaf"),
                         [](const auto& info) { return info.param; });

using Exports = Scratch;

TEST_F(Exports, AreOnlyTheEntryPoints) {
  const auto symbols = [&](const char* library) {
    return execute({"nm", "-D", "--defined-only", "--format=just-symbols", library_dir / library})
        .out;
  };
  EXPECT_EQ(symbols("liblwstune-layer.so"),
            "clDeinitLayer\nclGetLayerInfo\nclInitLayer\nclInitLayerWithProperties\n"
            "lwstuneHookExtension\n");
  const std::string shim = symbols("shim/libOpenCL.so.1");
  EXPECT_THAT(shim, HasSubstr("clEnqueueNDRangeKernel@@OPENCL_1.0"));
  for (const std::string_view name : split(trimmed(shim), '\n')) {
    EXPECT_TRUE(name.starts_with("cl") || name.starts_with("OPENCL_") || name == "QCOM") << name;
  }
}

TEST_F(Exports, FailCleanlyWhereTheLoaderLacksThem) {
  variables["LWSTUNE_INTERNAL_LOADER"] = "libm.so.6";
  const Ran ran = execute(
      {build_dir / "tests/test_opener", library_dir / "shim/libOpenCL.so.1", "clUnloadCompiler"});
  EXPECT_EQ(ran.status, 256 - 59);  // CL_INVALID_OPERATION
}

}  // namespace
}  // namespace lwstune
