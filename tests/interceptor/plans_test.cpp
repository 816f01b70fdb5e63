#include <future>

#include "interceptor/apply/plans.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

Decision tuned(size_t global, size_t local) {
  return {.key = {1, {{global}, {1}}},
          .verdict = {.outcome = Outcome::tuned, .reason = Reason::none, .candidate = {{local}}},
          .gain = 2};
}

TEST(Plans, TheTopStoreWinsAReadingAndALaterReadingReplacesIt) {
  Plans plans;
  const uint32_t reading = Plans::new_reading();
  const Plan* first = plans.put(tuned(1024, 16), reading);
  EXPECT_EQ(plans.put(tuned(1024, 32), reading), first);
  plans.put(tuned(1024, 64));
  EXPECT_EQ(plans.find(first->key)->verdict.candidate.local, Size{64});
  // A launch may still be using the one that was replaced.
  EXPECT_EQ(first->verdict.candidate.local, Size{16});
  EXPECT_EQ(plans.stored_count(), 1);
  EXPECT_EQ(plans.find({2, first->key.shape}), nullptr);
}

TEST(Plans, AnUnchangedPlanStaysRefused) {
  Plans plans;
  plans.put(tuned(1024, 16))->is_refused = true;
  EXPECT_TRUE(plans.put(tuned(1024, 16))->is_refused);
}

TEST(Plans, AreFoundWhileTheTableGrows) {
  Plans plans;
  const Plan* first = plans.put(tuned(1, 1));
  std::atomic<bool> is_done = false;
  auto reader = std::async(std::launch::async, [&] {
    bool is_found = true;
    while (!is_done) is_found = is_found && plans.find(first->key) == first;
    return is_found;
  });
  for (size_t global = 2; global <= 5000; ++global) plans.put(tuned(global, 1));
  is_done = true;
  EXPECT_TRUE(reader.get());
  for (size_t global = 1; global <= 5000; ++global)
    ASSERT_NE(plans.find(tuned(global, 1).key), nullptr);
}

TEST(Plans, PredictOnlyFromResultsOfTheCurrentChecks) {
  Plans plans;
  const auto predicted = [&] {
    return plans.predict(tuned(2048, 1).key, {256, 256, 256}, false).verdict.candidate.local;
  };
  Decision neighbour = tuned(1024, 64);
  plans.put(neighbour);
  EXPECT_EQ(predicted(), Size{64});
  neighbour.verdict.checks = 0;
  plans.put(neighbour);
  EXPECT_EQ(predicted(), Size{});
}

}  // namespace

}  // namespace lwstune
