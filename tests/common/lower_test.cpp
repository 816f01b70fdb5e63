#include <set>

#include "common/lower.hpp"
#include "common/random.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

TEST(Lower, ASplitCoversEachItemOnceInWholeGroups) {
  Random random(3);
  for (int round = 0; round < 300; ++round) {
    const auto dims = static_cast<unsigned>(1 + random.below(3));
    const auto some = [&](size_t least, size_t span) {
      return Size(dims, std::array{least + random.below(span), least + random.below(span),
                                   least + random.below(span)}
                            .data());
    };
    const Size offset = some(0, 4);
    const Size global = some(1, 12);
    std::set<std::array<size_t, 3>> seen;
    const Candidate split{some(1, 6), Cover::split};
    const Lowered lowered = lower({offset, global}, split);
    for (unsigned index = 0; index < lowered.range_count(); ++index) {
      const NDRange piece = lowered.range(index);
      ASSERT_TRUE(divides(piece.local, piece.global));
      for (size_t at = 0; at < piece.global.items(); ++at) {
        std::array id{at % piece.global[0], at / piece.global[0] % piece.global[1],
                      at / piece.global[0] / piece.global[1]};
        for (unsigned axis = 0; axis < dims; ++axis)
          ASSERT_LT(id[axis] += piece.offset[axis] - offset[axis], global[axis]);
        ASSERT_TRUE(seen.insert(id).second);
      }
    }
    ASSERT_EQ(seen.size(), global.items());
  }
}

TEST(Lower, OnlyRoundingUpChangesTheGlobalSize) {
  for (const auto& [cover, global] :
       {std::pair{Cover::round_up, Size{112, 8}}, {Cover::non_uniform, Size{100, 7}}}) {
    const Candidate candidate{{16, 4}, cover};
    const Lowered lowered = lower({{1, 2}, {100, 7}, {1, 1}}, candidate);
    EXPECT_EQ(lowered.range_count(), 1);
    EXPECT_EQ(lowered.range(0).global, global);
    EXPECT_EQ(lowered.range(0).offset, (Size{1, 2}));
    EXPECT_EQ(lowered.range(0).local, (Size{16, 4}));
  }
}

TEST(Lower, AVariantBringsItsOptionsRangeAndLocalMemory) {
  const Candidate candidate{
      {8},
      Cover::exact,
      std::make_shared<Variant>(Variant{{{"A", 1}, {"B", -2}}, {256}, {{1, Bytes{32}}}})};
  const Lowered lowered = lower({.global = {64, 64}}, candidate);
  EXPECT_EQ(lowered.program({.options = "-w"}).options, "-w -DA=1 -DB=-2");
  EXPECT_EQ(lowered.range(0).global, Size{256});
  EXPECT_EQ(lowered.local_memory(1), Bytes{32});
  EXPECT_EQ(lowered.local_memory(0), std::nullopt);
}

}  // namespace

}  // namespace lwstune
