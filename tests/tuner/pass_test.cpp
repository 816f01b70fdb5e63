#include "tuner/jobs/pass.hpp"
#include "tests/support.hpp"
#include "tuner/jobs/task_files.hpp"

namespace lwstune {
namespace {

// A pass in this process, with the real worker.
class Passes : public Scratch {
 protected:
  Passes() {
    write("k.cl", "kernel void k(global int* out, int n) { out[get_global_id(0)] = n; }");
    write("w.json", R"({"source": "k.cl", "kernel": "k", "baseline": 1, "global": 1024,
      "args": [{"buffer": "int", "count": 8192}, {"int": 1}],
      "launches": [{}, {"global": 8192}, {"global": 16, "only_for": "gpu"},
                   {"args": [{"buffer": "int", "count": 8192}, {"int": 2}]}]})");
  }

  PassTotals run() {
    tasks = tasks_of_files({path("w.json")});
    finished.clear();
    return run_pass(tasks, store(), settings, [&](const PassProgress& progress) {
      if (progress.finished == nullptr) return;
      finished.push_back(progress.finished->config.shape.global);
      stored_by_then.push_back(results().size());
    });
  }

  Settings settings = Settings::from_environment(variables);
  std::vector<Task> tasks;
  std::vector<Size> finished;
  std::vector<size_t> stored_by_then;
};

TEST_F(Passes, TakeTheHeaviestFirstAndCommitEachResultAtOnce) {
  const PassTotals totals = run();
  EXPECT_THAT(finished, ElementsAre(Size{8192}, Size{1024}));
  EXPECT_THAT(stored_by_then, ElementsAre(1, 2));
  // Launches that differ only in their arguments are one task.
  EXPECT_EQ(tasks.at(1).workloads.size(), 2);
  EXPECT_EQ(std::tuple(totals.swept, totals.settled, totals.binaries), std::tuple(2, 0, 1));
}

TEST_F(Passes, SearchAgainOnlyAtAHigherLevel) {
  run();
  EXPECT_EQ(run().settled, 2);
  settings.level = Level::normal;
  EXPECT_EQ(run().swept, 2);
}

TEST_F(Passes, WithoutTimeKeepWhatAnEarlierOneFound) {
  run();
  settings.retune = true;
  settings.budget = {};
  run();
  EXPECT_THAT(tasks, testing::Each(testing::Field(&Task::pending_reason, Reason::out_of_time)));
  EXPECT_THAT(results(), testing::Each(testing::Field(&Result::outcome, Outcome::tuned)));
}

}  // namespace

}  // namespace lwstune
