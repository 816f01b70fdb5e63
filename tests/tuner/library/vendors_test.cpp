#include "common/opencl/properties.hpp"
#include "common/settings.hpp"
#include "tests/tuner/library/fixture.hpp"

namespace lwstune {
namespace {

class LibraryOnVendors : public WithContext {
 protected:
  ~LibraryOnVendors() override { setenv("FAKE_DRIVER_SCRIPT", usual_.c_str(), 1); }
  void pretend(const std::string& script) const {
    setenv("FAKE_DRIVER_SCRIPT", (script + ' ' + usual_).c_str(), 1);
  }

  // Three launches, so that the fake Qualcomm driver needs two recordings.
  Recording::Way way_of_third_replay() const {
    Tuner tuner = with_bump();
    Recording recording(tuner, queue.get());
    for (const int by : {1, 10, 100})
      recording.add(tuner.kernel("bump").args(data.get(), by), singly);
    for (int replay = 0; replay < 3; ++replay) {
      Handle<cl_event> done;
      recording.replay({}, done.out());
      check(api.clFinish(queue.get()), "wait");
      EXPECT_TRUE(done);
    }
    EXPECT_THAT(values(data), ElementsAre(333));
    return recording.way();
  }

 private:
  std::string usual_ = variable("FAKE_DRIVER_SCRIPT");
};

TEST_F(LibraryOnVendors, SearchesInTheCallersOwnProgramOnAGpuUnlessThatMayHaveVariables) {
  pretend("type=gpu");
  Tuner tuner = with_bump();
  bump(tuner);
  EXPECT_GT(tuner.lookup("bump", singly).value().local[0], 1);
  tuner.add({"count",
             "global int seen[4096]; kernel void count(global int* out) { out[get_global_id(0)] += "
             "++seen[get_global_id(0)]; }",
             "-cl-std=CL2.0"});
  tuner.enqueue(queue.get(), tuner.kernel("count").args(data.get()), {{4096}});
  EXPECT_THAT(values(data), ElementsAre(1, 2));
}

TEST_F(LibraryOnVendors, RecordsIntoACommandBuffer) {
  EXPECT_EQ(way_of_third_replay(), Recording::Way::command_buffer);
}

TEST_F(LibraryOnVendors, RecordsOnQualcommsQueue) {
  pretend("vendor=qcom");
  EXPECT_EQ(way_of_third_replay(), Recording::Way::qualcomm);
}

TEST_F(LibraryOnVendors, ReplaysPlainlyOnADeviceWithNeither) {
  pretend("vendor=arm");
  EXPECT_EQ(way_of_third_replay(), Recording::Way::plain);
}

TEST_F(LibraryOnVendors, OnlyTheHintsThatADeviceOffersAreGiven) {
  const auto given = [&] {
    const Hints hints{
        .performance = Hint::high, .priority = Hint::low, .kernel_batching = false, .job_slot = 1};
    const Handle own(make_context(device, hints));
    return properties_of(Handle(make_queue(own.get(), device, {}, hints)).get());
  };
  EXPECT_THAT(given(), IsEmpty());
  pretend("vendor=qcom");
  EXPECT_EQ(given(), (Properties{{0x40C2, 0x40C3}, {0x40C9, 0x40CC}}));
  pretend("vendor=arm");
  EXPECT_EQ(given(), (Properties{{0x41E7, 0}}));
}

TEST_F(LibraryOnVendors, TheBatchSizeModifierTravelsThroughAclsFile) {
  pretend("vendor=arm batch=1");
  {
    Tuner tuner = with_bump();
    Kernel kernel = tuner.kernel("bump");
    kernel.args(data.get(), 1);
    tuner.tune("bump", {.range = singly, .kernel = kernel.get(), .run = [&](const Attempt& run) {
                          run.launch(kernel.get(), {items});
                        }});
    EXPECT_EQ(tuner.batch_modifier("bump"), 1);
  }
  ASSERT_EQ(lwstune("export acl.csv").status, 0);
  EXPECT_THAT(read_file(path("acl.csv")),
              testing::ContainsRegex("^lws wbsm\nbump;[0-9]+;1;1;1\n$"));
  ASSERT_EQ(lwstune("import --store other.db acl.csv").status, 0);
  options.store = path("other.db");
  EXPECT_EQ(make_tuner().batch_modifier("bump"), 1);
}

}  // namespace
}  // namespace lwstune
