#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "common/random.hpp"
#include "common/text.hpp"
#include "store/database/check.hpp"
#include "store/database/schema.hpp"
#include "store/formats/json.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

using Stores = Scratch;

TEST_F(Stores, GiveBackWhatWasPutAndKeepTextAsText) {
  Result result = some_result("k'; DROP TABLE results; --");
  result.detail = "line\n\xff";
  store().put(result);
  EXPECT_EQ(Json(*store().result(result.device, result.config_id)), Json(result));
  EXPECT_EQ(fs::status(store_path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Stores, HoldAResultForEachSetOfGuards) {
  Result general = some_result("k");
  general.config.kernel_id = {"its own part"};
  general.config_id = general.config.id();
  Result guarded = general;
  guarded.guards = {.scalars = {{2, std::string("\0\xff", 2)}}, .unaliased = {0, 1}};
  guarded.candidate = {{48}, Cover::split};
  for (const Result& result : {general, guarded}) store().put(result);
  for (const Result& result : {general, guarded})
    EXPECT_EQ(Json(store().result(result.device, result.config_id, result.guards).value()),
              Json(result));
  EXPECT_EQ(check_store(store_path, false).results, 2);
}

TEST_F(Stores, MigrateByAllStepsOrNone) {
  store().put(some_result("k"));
  const Store old = store();
  std::vector<std::string> steps(migrations().begin(), migrations().end());
  steps.insert(steps.end(), {"ALTER TABLE results ADD COLUMN extra DEFAULT 7", "NOT SQL"});
  EXPECT_THAT(complaint([&] { migrate(old.database(), steps); }), HasSubstr("syntax error"));
  EXPECT_EQ(schema_version(old.database()), migrations().size());
  steps.pop_back();
  migrate(old.database(), steps);
  EXPECT_EQ(old.database().number("SELECT extra FROM results"), 7);
}

TEST_F(Stores, LeaveAnotherProgramsDatabaseAlone) {
  Database(store_path, Database::Access::write, {}).script("CREATE TABLE notes (text)");
  EXPECT_THAT(complaint([&] { store(); }), HasSubstr("another program's database"));
}

TEST_F(Stores, LoseNothingWhenEightProcessesTuneAtOnce) {
  write("k.cl", "kernel void k(global int* out) { out[get_global_id(0)] = 1; }");
  std::vector<pid_t> passes;
  for (int pass = 1; pass <= 8; ++pass) {
    const std::string name = fmt::format("w{}.json", pass);
    write(name,
          fmt::format(
              R"({{"source": "k.cl", "kernel": "k", "args": [{{"buffer": "int", "count": 4096}}],
      "launches": [{{"global": {}}}, {{"global": 4096}}]}})",
              64 * pass));
    passes.push_back(start(command("tune " + name)));
  }
  for (const pid_t pass : passes) {
    const Ran ran = finish(pass);
    EXPECT_EQ(ran.status, 0) << ran.err;
  }
  EXPECT_THAT(results(), testing::AllOf(testing::SizeIs(9), testing::Each(testing::Field(
                                                                &Result::level, Level::fast))));
  EXPECT_THAT(check_store(store_path, false).problems, IsEmpty());
}

TEST_F(Stores, SurviveTwoHundredKillsWithEveryCommittedResult) {
  Random random(1);
  const fs::path log = write("committed", "");
  for (int round = 0; round < 200; ++round) {
    const pid_t writer = fork();
    int step = 0;
    while (writer == 0) {
      ++step;
      const Store own = store();
      const Result result = some_result(fmt::format("{}-{}", round, step));
      Transaction transaction(own.database());
      own.put(result);
      own.put(result.device, {std::to_string(step % 4)},
              Binary{std::string(30000, static_cast<char>(round))});
      transaction.commit();
      append_file(log, result.config.kernel + ' ');
    }
    std::this_thread::sleep_for(std::chrono::microseconds(random.below(20000)));
    kill(writer, SIGKILL);
    ASSERT_EQ(WTERMSIG(wait_for(writer)), SIGKILL);
    // A reader may be the first to meet the journal that the writer left.
    ASSERT_EQ(complaint([&] { Store::read(store_path).devices(); }), "");
  }
  const Store after = store();
  const std::vector<std::string> committed = words(read_file(log));
  EXPECT_THAT(committed, Not(IsEmpty()));
  for (const std::string& kernel : committed) ASSERT_EQ(after.results_of_kernel(kernel).size(), 1);
  EXPECT_THAT(check_store(store_path, false).problems, IsEmpty());
}

}  // namespace
}  // namespace lwstune
