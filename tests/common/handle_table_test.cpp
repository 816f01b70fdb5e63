#include <future>

#include "common/opencl/handle_table.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

class HandleTables : public testing::Test {
 protected:
  // More than the table has buckets.
  std::vector<char> objects = std::vector<char>(20'000);
  HandleTable<size_t> table;
};

TEST_F(HandleTables, KeepARecordUntilItsLastRelease) {
  table.add(&objects[0], 7);
  table.retain(&objects[0]);
  EXPECT_EQ(table.release(&objects[0]), 0);
  EXPECT_EQ(*table.find(&objects[0]), 7);
  EXPECT_EQ(table.release(&objects[0]), 7);
  EXPECT_EQ(table.find(&objects[0]), nullptr);
  EXPECT_EQ(table.release(&objects[0]), 0);
  EXPECT_EQ(table.find(nullptr), nullptr);
}

TEST_F(HandleTables, ANewObjectAtAnOldAddressStartsAfresh) {
  table.add(&objects[0], 1);
  table.retain(&objects[0]);
  table.add(&objects[0], 2);
  EXPECT_EQ(table.release(&objects[0]), 2);
}

TEST_F(HandleTables, ThreadsSeeOnlyTheirOwnRecords) {
  std::vector<std::future<size_t>> threads;
  for (size_t first = 0; first < 4; ++first) {
    threads.push_back(std::async(std::launch::async, [this, first] {
      size_t wrong = 0;
      for (size_t round = 1; round <= 3; ++round) {
        for (size_t at = first; at < objects.size(); at += 4) table.add(&objects[at], at + round);
        for (size_t at = first; at < objects.size(); at += 4)
          wrong += table.release(&objects[at]) != at + round;
      }
      return wrong;
    }));
  }
  for (auto& thread : threads) EXPECT_EQ(thread.get(), 0);
}

}  // namespace

}  // namespace lwstune
