#include <csignal>
#include <thread>

#include "store/formats/json.hpp"
#include "store/spool/spool.hpp"
#include "tests/support.hpp"
#include "tuner/jobs/device_lock.hpp"

namespace lwstune {
namespace {

class Service : public Scratch {
 protected:
  ~Service() override {
    if (service != 0) stop(SIGKILL);
  }

  void serve(const std::string& options = "--when-busy") {
    service = start(command("serve --duty 100 " + options));
    wait_until([&] { return status()["pid"] == service; });
  }

  Ran stop(int signal = SIGTERM) {
    kill(service, signal);
    return finish(std::exchange(service, 0));
  }

  Json status() const { return Json::parse(lwstune("status --json").out); }

  void await(const char* total, int count = 1) const {
    wait_until([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      return status()["totals"][total] >= count;
    });
  }

  std::vector<fs::path> captures() const {
    return list_folder(PassFolder{Spool(store_path).inbox()}.captures());
  }

  pid_t service = 0;
};

TEST_F(Service, ARunningHostTakesUpItsSizeAndItsOutputStaysTheSame) {
  serve();
  fake("log=" + write("groups", "").native());
  const pid_t looping = start(command("run --capture --json", host("looping")));
  await("tuned");
  wait_until([&] { return !read_file(path("groups")).ends_with(" 1 "); });
  wait_until([&] { return captures().empty(); });
  write("stop", "");
  const Ran ran = finish(looping);
  const std::string once = execute(host("plain")).out;
  for (size_t at = 0; at < ran.out.size(); at += once.size())
    ASSERT_EQ(ran.out.substr(at, once.size()), once);
  EXPECT_GT(Json::parse(ran.err)["misses"], 0);
  EXPECT_GT(Json::parse(ran.err)["hits"], 0);

  EXPECT_THAT(lwstune("serve").err, HasSubstr("running for"));
  EXPECT_THAT(lwstune("status").out, testing::AllOf(HasSubstr("now:    idle"),
                                                    HasSubstr("0 captures"), HasSubstr("tuned 1")));
  const Ran ended = stop();
  EXPECT_EQ(ended.status, 0);
  EXPECT_THAT(ended.err, testing::ContainsRegex("twist 262144: [0-9]+, [0-9.]+x"));
  EXPECT_EQ(status()["running"], false);
}

TEST_F(Service, AKillInMidSweepLosesNothing) {
  lwstune("run --capture", host("plain"));
  EXPECT_EQ(status()["queue"], 2);
  fake("hang=all");
  serve();
  wait_until([&] { return status()["activity"] == "twist 262144"; });
  stop(SIGKILL);
  fake("");
  serve();
  wait_until([&] { return status()["queue"] == 0; });
  EXPECT_THAT(lwstune("run --stats", host("plain")).err,
              testing::AllOf(HasSubstr("1 hit"), HasSubstr("1 served")));
}

TEST_F(Service, ADamagedCaptureIsSetAsideAndNamed) {
  lwstune("run --capture --no-binaries", host("sized 4096"));
  ASSERT_EQ(captures().size(), 2);
  for (const fs::path& capture : captures()) {
    const bool is_first = capture == captures().front();
    for (const fs::path& file : list_folder(capture)) {
      if (file.extension() == (is_first ? ".json" : ".bin"))
        write_file(file, std::string(fs::file_size(file), 'x'));
    }
  }
  serve();
  await("damaged", 2);
  EXPECT_EQ(list_folder(Spool(store_path).damaged()).size(), 2);
  EXPECT_THAT(lwstune("status").out, testing::AllOf(HasSubstr("set aside as"),
                                                    HasSubstr("not JSON"), HasSubstr("checksum")));
}

TEST_F(Service, ABusyDeviceIsTriedAgainAndNothingDoubtfulIsStored) {
  fake("fast=4096 noisy=" + path("busy").native());
  write("busy", "");
  lwstune("run --capture --no-binaries", host("plain"));
  serve("--retry 1s");
  await("retries");
  const Result pending = result_of("twist");
  EXPECT_EQ(pending.reason, Reason::too_noisy);
  EXPECT_FALSE(store().landscape(pending.device, pending.config_id));
  fs::remove(path("busy"));
  await("tuned");
}

TEST_F(Service, ADeviceWithoutRoomIsTriedAgain) {
  fake("memory=4000000");
  lwstune("run --capture --no-binaries", host("plain"));
  serve("--when-busy --retry 2s");
  await("retries");
  EXPECT_EQ(result_of("twist").reason, Reason::out_of_memory);
  EXPECT_EQ(status()["queue"], 1);
}

TEST_F(Service, SaysWhatHostsCouldNotCapture) {
  lwstune("run --capture", host("untunable"));
  serve();
  await("skipped");
  EXPECT_THAT(stop().err,
              HasSubstr("shared 262144: svm-argument (argument 0); describe the launch"));
}

TEST_F(Service, OutlivesItsSpoolAndStaysTheOnlyOne) {
  serve();
  remove_folder(Spool(store_path).inbox().parent_path());
  EXPECT_THAT(lwstune("serve").err, HasSubstr("running for"));
  lwstune("run --capture", host("plain"));
  await("tuned");
}

TEST_F(Service, TunesWhatAHostLaunchesAfterItsSpoolWasDeleted) {
  const fs::path spool = Spool(store_path).inbox().parent_path();
  EXPECT_EQ(lwstune("run --capture", host("deletes_folder " + spool.native())).status, 0);
  serve();
  await("tuned");
  wait_until([&] { return captures().empty(); });
  EXPECT_THAT(lwstune("run --stats", host("plain")).err, HasSubstr("1 hit"));
}

TEST_F(Service, KeepsToItsBudget) {
  lwstune("run --capture", host("plain"));
  serve("--budget 1ms");
  wait_until([&] { return status()["activity"] == "waiting for the next hour's budget"; });
  EXPECT_EQ(stop().status, 0);
  EXPECT_EQ(status()["queue"], 2);
}

TEST_F(Service, WaitsForItsTurnOnTheDevice) {
  lwstune("run --capture --no-binaries", host("plain"));
  const DeviceId device{Json::parse(lwstune("devices --json").out).at(0)["id"]};
  std::optional<Descriptor> turn = lock_device(path(""), device, [] { return false; });
  serve();
  wait_until([&] { return contains(status()["activity"].dump(), "another lwstune"); });
  turn.reset();
  await("tuned");
}

TEST_F(Service, TunesAndCompilesKeptWorkloadsAgainForANewDriver) {
  fake("version=1");
  lwstune("run --capture", host("plain"));
  serve("--when-busy --keep kept");
  wait_until([&] { return list_folder(path("kept")).size() == 2 && captures().empty(); });
  stop();
  fake("version=2");
  serve("--when-busy --keep kept");
  await("binaries");
  EXPECT_THAT(lwstune("run --stats", host("plain")).err,
              testing::AllOf(HasSubstr("1 hit"), HasSubstr("1 served")));
}

using Fleet = Scratch;

// The recipe of docs/service.md, with the program's folder gone while it runs.
TEST_F(Fleet, GnuParallelTunesAKeptFolderAndImportMergesTheStores) {
  write("app/twist.cl",
        "#include <step.h>\nkernel void twist(global uint* data, uint factor) { "
        "data[get_global_id(0)] *= STEP; }");
  write("app/headers/step.h", "#include \"../deeper.h\"\n");
  write("app/deeper.h", "#define STEP 5\n");
  const CommandLine program{
      "sh", "-c", fmt::format("cd app && {0} from_file -I$PWD/headers && {0} images", host_path)};
  lwstune("tune --budget 0 --keep first --store first.db", program);
  fs::rename(path("first"), path("kept"));
  fs::rename(path("app"), path("elsewhere"));

  variables["PATH"] = (build_dir / "bin").native() + ':' + variables["PATH"];
  const Ran ran = execute({"sh", "-ec",
                           "parallel lwstune tune --store parts/{%}.db {} ::: kept/*; for part in "
                           "parts/*.db; do lwstune import --binaries $part; done"});
  EXPECT_EQ(ran.status, 0) << ran.err;
  fs::rename(path("elsewhere"), path("app"));
  EXPECT_THAT(lwstune("run --stats", program).err,
              testing::AllOf(HasSubstr("2 hits"), HasSubstr("2 served")));
}

}  // namespace
}  // namespace lwstune
