#include <sys/stat.h>

#include "common/text.hpp"
#include "store/formats/json.hpp"
#include "tests/support.hpp"
#include "tuner/report/command_text.hpp"

namespace lwstune {
namespace {

using testing::AllOf;

// With the example pyopencl program, which each test may edit.
class Updating : public Scratch {
 protected:
  Updating() {
    variables["HOME"] = path("home");
    variables["XDG_CACHE_HOME"] = path("home/.cache");
    variables["PATH"] =
        fmt::format("{}:/usr/bin:{}", (build_dir / "bin").string(), variables["PATH"]);
    variables.erase("PYOPENCL_NO_CACHE");
    fs::copy_file(source_dir / "tuner/library/examples/edges.py", path("edges.py"));
    fake("cost=RADIUS");
  }

  void edit(std::string_view from, std::string_view to) const {
    std::string text = read_file(path("edges.py"));
    write("edges.py", text.replace(text.find(from), from.size(), to));
  }

  static CommandLine app(const std::string& width = "64") {
    return {"/usr/bin/python3", "edges.py", width, "64"};
  }
  Json counts(const std::string& options = "", const CommandLine& program = app()) const {
    return Json::parse(lwstune("run --json " + options, program).err);
  }
  Json listed(const std::string& options = "") const {
    return Json::parse(lwstune("list --json " + options).out);
  }
};

TEST_F(Updating, AFilledCacheOfPyopenclsNeedsNoClearingHereOrInProduction) {
  const std::string bare = execute(app()).out;
  EXPECT_EQ(lwstune("tune", app()).out, bare);
  const mode_t mask = umask(027);
  lwstune("export shipped.db");
  umask(mask);
  EXPECT_EQ(fs::status(path("shipped.db")).permissions(), fs::perms(0640));
  variables["LWSTUNE_STORE"] = path("production/store.db");
  const Json seen = counts("--shipped-store shipped.db --fail-on-miss");
  EXPECT_EQ(seen["hits"], 40);
  EXPECT_EQ(seen["builds_served"], 1);
}

TEST_F(Updating, ResultsApplyThroughPyopenclsCacheWhereNoBinaryIsStored) {
  lwstune("tune --no-binaries", app());
  // From a source with a random line, and then from the binary that pyopencl has kept.
  for (int run = 0; run < 2; ++run) EXPECT_EQ(counts()["hits"], 40);
}

TEST_F(Updating, NamesTheFolderOfACacheThatItCannotSwitchOff) {
  execute(app());
  EXPECT_THAT(lwstune("tune --no-binaries", app()).err,
              HasSubstr("took its binaries from " + path("home/.cache/pyopencl").string()));
  fs::remove_all(path("home/.cache/pyopencl"));
  lwstune("tune --no-binaries", app());
  EXPECT_EQ(listed().size(), 2);
}

TEST_F(Updating, AnEditCostsOnlyItsOwnKernel) {
  fake("copies=0.5");
  lwstune("tune --specialize", app());
  edit("float sum = 0;", "float sum = 0;  // Reviewed.");
  EXPECT_EQ(counts()["specialized"], 40);

  edit("fabs(", "2 * fabs(");
  const Json seen = counts();
  EXPECT_EQ(seen["specialized"], 20);
  EXPECT_EQ(seen["builds_served"], 0);
  EXPECT_EQ(
      seen["missed"],
      Json::parse(R"([{"kernel": "edges", "global": [64, 64], "why": "source", "launches": 20}])"));
  EXPECT_EQ(lwstune("run --fail-on-miss", app()).status, 3);

  EXPECT_THAT(lwstune("tune --specialize", app()).err, HasSubstr("Swept 1 launch "));
  EXPECT_EQ(listed().size(), 2);
  EXPECT_EQ(listed("--superseded").size(), 1);
  // Each has a plain result and a copy. One binary is the program's.
  EXPECT_THAT(lwstune("export out.db").out, HasSubstr("2 results and 3 binaries"));

  edit("2 * fabs(", "fabs(");
  EXPECT_THAT(lwstune("tune --specialize", app()).err, HasSubstr("Swept 0 launches"));
  EXPECT_EQ(listed("--superseded").size(), 1);
  EXPECT_THAT(lwstune("prune").out, HasSubstr("Removed 2 results"));
  EXPECT_EQ(counts()["specialized"], 40);
}

TEST_F(Updating, OtherInputSupersedesNothing) {
  const CommandLine program{"sh", "-c", "/usr/bin/python3 edges.py $(cat width) 64"};
  for (const char* width : {"64", "128"}) {
    write("width", width);
    lwstune("tune", program);
    edit("-DRADIUS=", "-DRADIUS=1");
  }
  lwstune("tune", app());
  EXPECT_EQ(listed().size(), 6);
}

TEST_F(Updating, EachMissSaysWhatDiffers) {
  const auto why = [&](const CommandLine& program) {
    return counts("", program)["missed"].at(0)["why"];
  };
  EXPECT_EQ(why(app()), "not tuned");
  lwstune("tune", app());
  EXPECT_EQ(why(app("128")), "global size");
  fake("version=2");
  EXPECT_EQ(why(app()), "driver");
  fake("");
  edit("(1, 16)", "(2, 16)");
  EXPECT_EQ(why(app()), "local size");
  edit("RADIUS=1", "RADIUS=2");
  EXPECT_EQ(why(app()), "options");
  EXPECT_THAT(lwstune("run --stats", app()).err,
              HasSubstr("missed blur 64x64: tuned with other build options"));
  EXPECT_EQ(lwstune("run --fail-on-miss", {"true"}).status, 3);
  EXPECT_EQ(lwstune("run --fail-on-miss", {"false"}).status, 1);
}

TEST_F(Updating, TheGateFollowsAKernelThroughAnEdit) {
  lwstune("tune", app("1024"));
  fs::copy_file(store_path, path("old.db"));
  edit("RADIUS=1", "RADIUS=3");
  lwstune("tune --store fresh.db", app("1024"));
  lwstune("tune", app("1024"));
  for (const char* sides : {"old.db fresh.db", "old.db store.db", ""}) {
    const Ran ran = lwstune(fmt::format("compare --threshold 5% {}", sides));
    EXPECT_EQ(ran.status, 3) << sides;
    EXPECT_THAT(ran.out, testing::ContainsRegex("blur .*\\+100.0% .*regression, new code"));
  }
  EXPECT_EQ(lwstune("compare fresh.db store.db --threshold 5%").status, 0);

  edit("void edges", "void outline");
  edit("program.edges", "program.outline");
  lwstune("tune --store renamed.db", app("1024"));
  for (const std::string file : {"c.md", "c.csv", "c.json", "c.html"}) {
    EXPECT_EQ(lwstune("compare fresh.db renamed.db -o " + file).status, 0);
    EXPECT_THAT(read_file(path(file)),
                AllOf(HasSubstr("outline"), HasSubstr("appeared"), HasSubstr("vanished")))
        << file;
  }
}

// Runs each line of the how-to that starts with a prompt, and expects the exit statuses that it
// shows.
TEST_F(Updating, TheHowToWorksAsItIsWritten) {
  variables.erase("LWSTUNE_STORE");
  const std::string page = read_file(source_dir / "docs/deploying.md");
  Ran ran;
  size_t commands = 0;
  for (const std::string_view line : split(page, '\n')) {
    if (line.starts_with("status ")) {
      EXPECT_THAT(ran.out, testing::EndsWith(std::string(line) + '\n')) << ran.err;
    }
    if (!line.starts_with("$ ")) continue;
    ran = execute({"sh", "-c", std::string(line.substr(2))});
    EXPECT_EQ(ran.status, 0) << line << '\n' << ran.err;
    ++commands;
  }
  EXPECT_GE(commands, 8);
  EXPECT_THAT(read_file(path("report.md")),
              AllOf(HasSubstr("for: python3 edges.py"), HasSubstr("The kernels run "),
                    HasSubstr("of compiling at start-up")));
}

TEST(CommandText, HasNoFoldersOrSecrets) {
  EXPECT_EQ(command_text({"/opt/app/bin/render", "--in=/home/someone/a.raw", "--api-key", "abc",
                          "TOKEN=def", "-v", "db://u:p@h/x", "20"}),
            "render --in=a.raw --api-key … TOKEN=… -v … 20");
}

}  // namespace

}  // namespace lwstune
