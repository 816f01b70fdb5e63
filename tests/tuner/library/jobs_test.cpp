#include <lwstune/lwstune.h>

#include "common/opencl/events.hpp"
#include "tests/tuner/library/fixture.hpp"

namespace lwstune {
namespace {

class Jobs : public WithContext {
 protected:
  // Two slices, of which the second asks for its own event.
  Job sliced_job() {
    const auto run = [this](const Attempt& attempt) {
      tried.insert(attempt.local);
      for (const size_t offset : {size_t{0}, items / 2}) {
        const size_t half = items / 2;
        check(attempt.enqueue(attempt.queue, kernel.get(), 1, &offset, &half, attempt.local.data(),
                              0, nullptr, offset == 0 ? nullptr : event.out()),
              "launch");
      }
    };
    const auto reset = [this](cl_command_queue own) {
      const int zero = 0;
      api.clEnqueueFillBuffer(own, data.get(), &zero, sizeof zero, 0, items * sizeof zero, 0,
                              nullptr, nullptr);
    };
    kernel.args(data.get(), 1);
    return {queue.get(), {{items / 2}, {1}}, kernel.get(), {}, run, reset};
  }

  Tuner tuner = with_bump();
  Kernel kernel = tuner.kernel("bump");
  std::set<Size> tried;
  Handle<cl_event> event;
};

TEST_F(Jobs, AreTunedOnceUnderTheirIdAndLeaveTheStateReset) {
  const Size best = tuner.tune("bump_f32", sliced_job());
  EXPECT_GT(best[0], 1);
  EXPECT_EQ(status_of(event.get()), CL_COMPLETE);
  EXPECT_THAT(values(data), ElementsAre(0));

  tried.clear();
  EXPECT_EQ(make_tuner().tune("bump_f32", sliced_job()), best);
  EXPECT_EQ(make_tuner().lookup("bump_f32"), best);
  for (const char* id : {"", "no_config_id"}) EXPECT_EQ(tuner.tune(id, sliced_job()), Size{1});
  EXPECT_THAT(tried, IsEmpty());

  EXPECT_EQ(tuner.export_sizes(), (SizeTable{{"bump_f32", {best[0], 1, 1}}}));
  lwstune("export out.csv");
  EXPECT_EQ(read_file(path("out.csv")), fmt::format("lws\nbump_f32;{};1;1\n", best[0]));
  EXPECT_EQ(lwstune("check").status, 0);
}

TEST_F(Jobs, KeepToTheirCandidatesAndTheirCheck) {
  Job job = sliced_job();
  job.terms.candidates = {{64}, {7}};
  EXPECT_EQ(tuner.tune("listed", job), Size{64});
  EXPECT_THAT(tried, ElementsAre(Size{1}, Size{64}));
  job.check = [](cl_command_queue /*queue*/) { return false; };
  EXPECT_EQ(tuner.tune("doubted", job), Size{1});
  job.run = [](const Attempt& /*attempt*/) {};
  EXPECT_THAT(complaint([&] { tuner.tune("idle", job); }), HasSubstr("launched nothing"));
}

TEST_F(Jobs, MayLaunchThroughTheTunerAndNeverGetAnUnlistedSize) {
  tuner.import_sizes({{"id", {512}}});
  Job job = sliced_job();
  job.terms.candidates = {{64}};
  job.reset = [this](cl_command_queue own) {
    tuner.enqueue(own, tuner.kernel("bump").args(data.get(), 0), {{100}});
  };
  EXPECT_EQ(tuner.tune("id", job), Size{64});
}

TEST_F(Jobs, TakeTheSizesOfAnImportedAclTableWhereTheyFit) {
  write("acl.csv", fmt::format("lws\nplain;8;1;1\nnewer_G76_MP{};4;1;1\nnull;0;0;0\nunfit;7;1;1\n",
                               tuner.device().compute_units));
  lwstune("import acl.csv");
  tuner = make_tuner();
  EXPECT_EQ(tuner.tune("plain", sliced_job()), Size{8});
  EXPECT_EQ(tuner.tune("newer", sliced_job()), Size{4});
  EXPECT_EQ(tuner.tune("null", sliced_job()), Size{});
  EXPECT_EQ(tuner.lookup("new"), std::nullopt);
  EXPECT_THAT(tried, IsEmpty());
  EXPECT_NE(tuner.tune("unfit", sliced_job()), Size{7});
}

TEST_F(Jobs, WorkFromCWithStatusCodes) {
  lwstune_options given = lwstune_default_options();
  given.store = "";
  given.level = LWSTUNE_LEVEL_FAST;
  lwstune_tuner* own = nullptr;
  EXPECT_EQ(lwstune_create(nullptr, device, &given, &own), LWSTUNE_INVALID_ARGUMENT);
  ASSERT_EQ(lwstune_create(context.get(), device, &given, &own), LWSTUNE_OK);
  EXPECT_EQ(lwstune_add(own, "k", "kernel void k() { misspelt; }", nullptr, LWSTUNE_FIT_EXACT),
            LWSTUNE_BUILD_ERROR);
  EXPECT_THAT(lwstune_error_message(), HasSubstr("misspelt"));

  kernel.args(data.get(), 1);
  const lwstune_job job{.global = {1, {items}},
                        .local = {1, {1}},
                        .run =
                            [](cl_command_queue on, const size_t* local,
                               lwstune_enqueue_function enqueue, void* handle) {
                              return enqueue(on, static_cast<cl_kernel>(handle), 1, nullptr, &items,
                                             local, 0, nullptr, nullptr);
                            },
                        .data = kernel.get()};
  lwstune_size best{};
  EXPECT_EQ(lwstune_lookup_id(own, "id", &best), LWSTUNE_NOT_FOUND);
  EXPECT_EQ(lwstune_tune(own, "id", &job, &best), LWSTUNE_OK);
  EXPECT_GT(best.axes[0], 1);

  void* bytes = nullptr;
  size_t size = 0;
  ASSERT_EQ(lwstune_save(own, &bytes, &size), LWSTUNE_OK);
  tuner.load({static_cast<unsigned char*>(bytes), size});
  EXPECT_EQ(tuner.lookup("id"), Size{best.axes[0]});
  std::free(bytes);
  lwstune_destroy(own);
}

}  // namespace
}  // namespace lwstune
