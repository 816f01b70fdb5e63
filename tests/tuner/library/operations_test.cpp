#include "tests/tuner/library/fixture.hpp"

namespace lwstune {
namespace {

class Alternatives : public WithContext {
 protected:
  Tuner with_kernels() const {
    Tuner tuner = with_bump();
    tuner.add({"bump4",
               "kernel void bump4(global int4* data, int by) { data[get_global_id(0)] += by; }"});
    tuner.add(
        {"sloppy",
         "kernel void sloppy(global int16* data, int by) { data[get_global_id(0)].lo += by; }"});
    tuner.add({"copy",
               "kernel void copy(global int16* to, global int16* from, int by) { "
               "to[get_global_id(0)] = from[get_global_id(0)] + by; }"});
    return tuner;
  }

  Operation plain_vector_and_wrong(Tuner& tuner) const {
    Operation operation("bump");
    operation.offer("plain", tuner.kernel("bump").args(data.get(), 1), singly)
        .offer("vector", tuner.kernel("bump4").args(data.get(), 1), {{items / 4}, {1}})
        .offer("wrong", tuner.kernel("sloppy").args(data.get(), 1), {{items / 16}});
    return operation;
  }
};

TEST_F(Alternatives, TheFastestThatAgreesIsChosenTunedAndRunOnce) {
  for (const size_t swept : {1, 0}) {
    Tuner tuner = with_kernels();
    Operation operation = plain_vector_and_wrong(tuner);
    tuner.enqueue(queue.get(), operation);
    EXPECT_EQ(tuner.choose(queue.get(), operation), "vector");
    EXPECT_EQ(tuner.activity().swept, swept) << log;
  }
  EXPECT_THAT(values(data), ElementsAre(2));
  EXPECT_EQ(result_of("bump4").outcome, Outcome::tuned);
}

TEST_F(Alternatives, OneMayHaveSeveralLaunchesAndMemoryOfItsOwn) {
  Tuner tuner = with_kernels();
  const Handle<cl_mem> between = buffer();
  Operation operation("bump twice");
  operation.offer("plain", tuner.kernel("bump").args(data.get(), 2), singly)
      .offer("two", tuner.kernel("copy").args(between.get(), data.get(), 1), {{items / 16}})
      .offer("two", tuner.kernel("copy").args(data.get(), between.get(), 1), {{items / 16}});
  tuner.enqueue(queue.get(), operation);
  EXPECT_EQ(tuner.choose(queue.get(), operation), "two") << log;
  EXPECT_THAT(values(data), ElementsAre(2));
}

TEST_F(Alternatives, WithoutASearchTheFirstRuns) {
  options.level = Level::none;
  Tuner tuner = with_kernels();
  Operation operation = plain_vector_and_wrong(tuner);
  EXPECT_EQ(tuner.choose(queue.get(), operation), "plain");
  Operation empty("empty");
  EXPECT_THAT(complaint([&] { tuner.choose(queue.get(), empty); }), HasSubstr("no alternatives"));
}

TEST_F(Alternatives, AWorkloadFileCanOfferThem) {
  write("bump.cl",
        std::string(bump_source) +
            "kernel void bump4(global int4* data, int by) { data[get_global_id(0)] += by; }");
  write(
      "bump.json",
      R"({"source": "bump.cl", "operation": "bump", "memory": {"data": {"buffer": "int", "count": 65536}},
      "args": [{"memory": "data"}, {"int": 1}],
      "alternatives": {"plain": {"kernel": "bump", "global": 65536}, "vector": {"kernel": "bump4", "global": 16384},
                       "half": {"kernel": "bump4", "global": 8192}}})");
  const Ran ran = lwstune("tune --level fast bump.json");
  EXPECT_THAT(ran.out, testing::ContainsRegex("bump: .*vector")) << ran.err;
  EXPECT_THAT(ran.out, testing::ContainsRegex("half.*changes the output"));
}

}  // namespace
}  // namespace lwstune
