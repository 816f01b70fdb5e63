#include <fcntl.h>
#include <pty.h>
#include <unistd.h>

#include <csignal>

#include "store/formats/json.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

class Cli : public Scratch {
 protected:
  void expect_refusal(std::string_view arguments, int status, const std::string& message) const {
    const Ran ran = lwstune(arguments);
    EXPECT_EQ(ran.status, status) << arguments;
    EXPECT_THAT(ran.err, HasSubstr(message)) << arguments;
  }
  void write_workload(const std::string& body,
                      const std::string& launches = R"([{"global": 4096}])") const {
    write("k.cl", "kernel void k(global int* out) { " + body + " }");
    write(
        "w.json",
        R"({"source": "k.cl", "kernel": "k", "args": [{"buffer": "int", "count": 4096}], "launches": )" +
            launches + "}");
  }
  static constexpr const char* store_one = "out[get_global_id(0)] = 1;";
};

TEST_F(Cli, WrongUsageExitsTwo) {
  expect_refusal("", 2, "name a command");
  expect_refusal("tuen", 2, "'tuen' is not a command");
  expect_refusal("tune --levle fast -- true", 2, "--levle");
  expect_refusal("tune --budget soon -- true", 2, "--budget: 'soon' is not a duration");
  expect_refusal("run", 2, "name a program");
  expect_refusal("tune /bin/true", 2, "goes after --");
}

TEST_F(Cli, ItsOwnErrorsExitOne) {
  expect_refusal("tune -- no-such-program", 1, "cannot run no-such-program");
  expect_refusal("run -- no-such-program", 1, "cannot run no-such-program");
  expect_refusal("tune missing.json", 1, "cannot read missing.json");
  expect_refusal("tune --store /proc/nowhere/store.db -- true", 1, "/proc/nowhere");
  expect_refusal("bench --device quantum", 1, "no device matches 'quantum'");
  variables["LWSTUNE_DEVICE"] = "quantum";
  expect_refusal("tune -- touch ran", 1, "no device matches 'quantum'");
  EXPECT_FALSE(fs::exists(path("ran")));
  variables.erase("LWSTUNE_DEVICE");
  variables["OCL_ICD_VENDORS"] = path("");
  expect_refusal("devices", 1, "no OpenCL device was found");
  expect_refusal("bench", 1, "no OpenCL device was found");
}

TEST_F(Cli, AKernelThatDoesNotCompileShowsItsLogUntilMended) {
  write_workload("out[0] = misspelt;");
  expect_refusal("tune w.json", 1, "undeclared identifier 'misspelt'");
  write_workload(store_one, R"([{"global": 4096, "args": [{"long": 1}]}])");
  expect_refusal("tune w.json", 1, "args[0]");
  write_workload(store_one);
  EXPECT_EQ(lwstune("tune w.json").status, 0);
}

TEST_F(Cli, AProgramKeepsItsStreamsAndStatus) {
  write("input", "in\n");
  for (const char* mode : {"tune", "run", "run --stats"}) {
    const Ran ran = finish(start(command(mode, {"sh", "-c", "cat; echo \"$0\"; exit 7", "a  b"}),
                                 [] { dup2(open("input", O_RDONLY), STDIN_FILENO); }));
    EXPECT_EQ(ran.out, "in\na  b\n");
    EXPECT_EQ(ran.status, 7);
  }
  EXPECT_THAT(lwstune("tune -- true").err, HasSubstr("saw no OpenCL call"));
}

TEST_F(Cli, AProgramKeepsItsCoresWhateverOpenMpIsTold) {
  variables["OMP_PROC_BIND"] = "true";
  const CommandLine cores{"grep", "Cpus_allowed_list", "/proc/self/status"};
  const std::string bare = execute(cores).out;
  ASSERT_THAT(bare, HasSubstr("Cpus_allowed_list"));
  for (const char* mode : {"tune", "run"}) EXPECT_EQ(execute(command(mode, cores)).out, bare);
}

TEST_F(Cli, SignalsReachTheProgram) {
  if (contains(LWSTUNE_SANITIZER, "thread"))
    GTEST_SKIP() << "ThreadSanitizer holds a signal back until waitpid returns";
  const pid_t pass = start(command(
      "tune", {"sh", "-c", "trap 'exit 9' TERM; touch ready; while :; do sleep 0.05; done"}));
  wait_until([&] { return fs::exists(path("ready")); });
  kill(pass, SIGTERM);
  EXPECT_EQ(finish(pass).status, 9);
}

TEST_F(Cli, CtrlCKeepsWhatIsDoneAndTheNextPassGoesOn) {
  write_workload(store_one, R"([{"global": 4096}, {"global": 7, "baseline": 7}])");
  fake("hang=7");
  const pid_t pass = start(command("tune w.json"));
  wait_until([&] { return !results().empty(); });
  kill(pass, SIGINT);
  EXPECT_EQ(finish(pass).status, 128 + SIGINT);
  fake("");
  EXPECT_THAT(lwstune("tune w.json").out, HasSubstr("Swept 1 launch "));
}

TEST_F(Cli, TheBudgetEndsEvenAHangAndCapturesWait) {
  write_workload(store_one);
  fake("hang=all");
  EXPECT_THAT(lwstune("tune w.json --budget 2s --candidate-timeout 1h").out,
              HasSubstr("pending: out of time"));
  fake("");
  lwstune("tune --budget 0", host("plain"));
  EXPECT_EQ(result_of("twist").outcome, Outcome::pending);
  lwstune("tune --pending");
  EXPECT_EQ(result_of("twist").outcome, Outcome::tuned);
}

TEST_F(Cli, ASizeThatOverflowsTheStackIsBarred) {
  write_workload(
      "const size_t id = get_global_id(0); int big[8192]; for (int i = 0; i < 8192; ++i) big[i] = "
      "i + id; out[id] = big[out[id] + 1];",
      R"([{"global": 1021, "baseline": 1}])");
  // PoCL gives each item of a group a copy of the array.
  EXPECT_EQ(lwstune("tune w.json --level exhaustive").status, 0);
  const Result result = result_of("k");
  EXPECT_GE(result.outcome, Outcome::baseline_best);
  EXPECT_THAT(store().landscape(result.device, result.config_id)->timings,
              testing::Contains(testing::Field(&Timing::status, Status::crashed)));
}

TEST_F(Cli, ListPrintsTheContractsFields) {
  EXPECT_EQ(lwstune("list --json").out, "[]\n");
  store().put(some_result("blur"));
  const Json row = Json::parse(lwstune("list --json").out).at(0);
  const Json expected = {{"device", some_device().id}, {"config_id", some_result("blur").config_id},
                         {"kernel", "blur"},           {"global", {1024}},
                         {"baseline_local", nullptr},  {"local", {16}},
                         {"outcome", "tuned"},         {"reason", nullptr},
                         {"baseline_ns", 2000},        {"tuned_ns", 1000}};
  for (const auto& [name, value] : expected.items()) EXPECT_EQ(row.at(name), value) << name;
}

TEST_F(Cli, ReplayRepeatsWithItsSeedAndNeedsNoDevice) {
  variables["OCL_ICD_VENDORS"] = path("");
  fs::copy_file(source_dir / "bench/recordings/h100.json", path("h100.json"));
  const std::string first = lwstune("replay h100.json --seed 5 --json").out;
  EXPECT_EQ(lwstune("replay h100.json --seed 5 --json").out, first);
  EXPECT_NE(lwstune("replay h100.json --seed 6 --json").out, first);
  for (const Json& row : Json::parse(first)) {
    EXPECT_GE(row.at("launches"), row.at("candidates"));
    EXPECT_GT(row.at("device_ns"), 0);
  }
}

TEST_F(Cli, AnInstallationWorksWhereverItIsMoved) {
  execute({"cmake", "--install", build_dir, "--prefix", path("first")});
  fs::rename(path("first"), path("moved here"));
  const std::string moved = path("moved here/bin/lwstune");
  EXPECT_THAT(execute({moved, "bench", "--kernel", "softmax"}).out, HasSubstr("softmax  591"));
  EXPECT_THAT(execute({moved, "run", "--stats", "--", host_path}).err, HasSubstr("1 miss"));
  EXPECT_EQ(Json::parse(execute({moved, "devices", "--json"}).out).at(0).at("type"), "cpu");
}

TEST_F(Cli, ProgressIsABarOnATerminalAndLinesElsewhere) {
  write_workload(store_one);
  EXPECT_THAT(lwstune("tune w.json").err, testing::StartsWith("lwstune: [1/1] k 4096: "));
  int screen = 0;
  int terminal = 0;
  ASSERT_EQ(openpty(&screen, &terminal, nullptr, nullptr, nullptr), 0);
  variables["TERM"] = "xterm";
  finish(start(command("tune w.json --retune"), [&] { dup2(terminal, STDERR_FILENO); }));
  std::string shown(4096, '\0');
  ASSERT_GT(read(screen, shown.data(), shown.size()), 0);
  EXPECT_THAT(shown, testing::AllOf(HasSubstr("\r\033[K["), HasSubstr(" left")));
}

}  // namespace
}  // namespace lwstune
