#include <lwstune/lwstune.h>

#include "tests/tuner/library/fixture.hpp"

namespace lwstune {
namespace {

class CInterface : public WithContext {
 protected:
  CInterface() {
    lwstune_options own = lwstune_default_options();
    own.store = store_path.c_str();
    own.level = LWSTUNE_LEVEL_FAST;
    expect_ok(lwstune_create(context.get(), device, &own, &tuner));
  }
  ~CInterface() override { lwstune_destroy(tuner); }

  static void expect_ok(lwstune_status status) {
    EXPECT_EQ(status, LWSTUNE_OK) << lwstune_error_message();
  }
  static std::string taken(char* text) {
    return std::unique_ptr<char, decltype(&std::free)>(text, std::free).get();
  }

  lwstune_tuner* tuner = nullptr;
};

TEST_F(CInterface, TunesParametersAndProfiles) {
  const std::array<int64_t, 2> groups{2, 64};
  const std::array<const char*, 3> types{"int", "long"};
  const std::array<lwstune_parameter, 3> parameters{
      {{"GROUP", groups.data(), 2}, {.name = "TYPE", .words = types.data()}}};
  const std::array<const char*, 2> size{"N"};
  const std::array<const char*, 2> group{"GROUP"};
  const std::array<const char*, 2> constraints{"TYPE == 'long' or GROUP < 64"};
  const lwstune_spec spec{
      .name = "f",
      .source = "kernel void f(global int* x) { x[get_global_id(0)] += (TYPE)3; }",
      .parameters = parameters.data(),
      .constraints = constraints.data(),
      .extents = size.data(),
      .global = size.data(),
      .local = group.data(),
      .problem = {1, {items}}};
  expect_ok(lwstune_add_spec(tuner, &spec));
  char* defines = nullptr;
  EXPECT_EQ(lwstune_get_defines(tuner, "f", &spec.problem, &defines), LWSTUNE_NOT_FOUND);

  lwstune_kernel* kernel = nullptr;
  cl_event event = nullptr;
  const Handle<cl_command_queue> timed = new_queue(CL_QUEUE_PROFILING_ENABLE);
  expect_ok(lwstune_get_kernel(tuner, "f", &kernel));
  expect_ok(lwstune_set_memory(kernel, 0, data.get()));
  expect_ok(lwstune_enqueue(tuner, timed.get(), kernel, 1, nullptr, spec.problem.axes, nullptr, 0,
                            nullptr, &event));
  lwstune_release_kernel(kernel);
  ASSERT_EQ(lwstune_get_defines(tuner, "f", &spec.problem, &defines), LWSTUNE_OK);
  EXPECT_EQ(taken(defines), "-DGROUP=64 -DTYPE=long");

  lwstune_profiler* profiler = nullptr;
  std::string heard;
  expect_ok(lwstune_create_profiler(tuner, &profiler));
  expect_ok(lwstune_add_event(profiler, "f", Handle(event).get(), "sums"));
  expect_ok(lwstune_collect(
      profiler,
      [](int kind, const char* name, const lwstune_times* times, void* text) {
        *static_cast<std::string*>(text) += fmt::format("{}{}{} ", kind, name, times->count);
      },
      &heard));
  lwstune_release_profiler(profiler);
  EXPECT_EQ(heard, "0f1 1f1 2sums1 31 ");
  EXPECT_THAT(values(data), ElementsAre(3));
}

TEST_F(CInterface, KeepsRecordsAndSizesAndTellsOfTheDevice) {
  void* bytes = nullptr;
  size_t size = 0;
  expect_ok(lwstune_set_record(tuner, "note", "abc", 3));
  ASSERT_EQ(lwstune_get_record(tuner, "note", &bytes, &size), LWSTUNE_OK);
  EXPECT_EQ(taken(static_cast<char*>(bytes)), "abc");

  const char* id = "gemm";
  const lwstune_size local{3, {4, 2, 1}};
  SizeTable table;
  expect_ok(lwstune_import_sizes(tuner, 1, &id, &local));
  expect_ok(lwstune_export_sizes(
      tuner,
      [](const char* name, const lwstune_size* own, void* to) {
        (*static_cast<SizeTable*>(to))[name] = {own->dims, own->axes};
      },
      &table));
  EXPECT_EQ(table, (SizeTable{{"gemm", {4, 2, 1}}}));

  lwstune_device_info own{};
  expect_ok(lwstune_get_device(tuner, &own));
  EXPECT_EQ(own.name, make_tuner().device().name);
  EXPECT_STREQ(own.mali, "none");
  EXPECT_EQ(lwstune_add_spec(tuner, nullptr), LWSTUNE_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace lwstune
