#include <algorithm>
#include <csignal>
#include <future>
#include <thread>

#include "common/element.hpp"
#include "common/opencl/device_info.hpp"
#include "common/opencl/events.hpp"
#include "tests/tuner/library/fixture.hpp"
#include "tuner/jobs/device_lock.hpp"

namespace lwstune {
namespace {

using Library = WithContext;

TEST_F(Library, TunesAnInPlaceKernelOnCopiesAndStartsWarmNextTime) {
  {
    Tuner tuner = with_bump();
    EXPECT_FALSE(tuner.lookup("bump", singly));
    bump(tuner);
    bump(tuner);
    EXPECT_THAT(values(data), ElementsAre(2));
    EXPECT_GT(tuner.lookup("bump", singly).value().local[0], 1);
    EXPECT_EQ(tuner.activity().swept, 1);
    EXPECT_THAT(log, HasSubstr("bump 262144: "));
  }
  Tuner tuner = with_bump();
  bump(tuner);
  const Activity done = tuner.activity();
  EXPECT_EQ(std::tuple(done.built_from_source, done.built_from_binary, done.swept),
            std::tuple(0, 1, 0));
  EXPECT_THAT(lwstune("list").out, HasSubstr("bump"));
}

TEST_F(Library, AnEventThatIsSetLateDelaysTuningAndNothingElse) {
  Tuner tuner = with_bump();
  const auto unordered = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const auto gate = create("create an event", api.clCreateUserEvent, context.get());
  Handle<cl_event> done;
  tuner.enqueue(unordered.get(), tuner.kernel("bump").args(data.get(), 1), singly,
                std::array{gate.get()}, done.out());
  EXPECT_GT(status_of(done.get()), CL_RUNNING);
  api.clSetUserEventStatus(gate.get(), CL_COMPLETE);
  api.clFinish(unordered.get());
  tuner.flush();
  EXPECT_TRUE(tuner.lookup("bump", singly));
  EXPECT_THAT(values(data), ElementsAre(1));
}

TEST_F(Library, ThreadsNeverShareArguments) {
  Tuner tuner = with_bump();
  std::vector<std::future<std::set<int>>> answers;
  for (int by = 1; by <= 6; ++by) {
    answers.push_back(std::async(std::launch::async, [&, by] {
      const auto own_queue = new_queue();
      const auto own = buffer();
      for (int round = 0; round < 20; ++round)
        tuner.enqueue(own_queue.get(), tuner.kernel("bump").args(own.get(), by), singly);
      api.clFinish(own_queue.get());
      return values(own);
    }));
  }
  for (int by = 1; auto& answer : answers) EXPECT_THAT(answer.get(), ElementsAre(20 * by++));
  EXPECT_EQ(tuner.activity().swept, 1);
}

TEST_F(Library, LeavesAKernelThatKnowsItsGroupAlone) {
  Tuner tuner = make_tuner();
  tuner.add(
      {"size", "kernel void size(global int* out) { out[get_global_id(0)] = get_local_size(0); }"});
  tuner.enqueue(queue.get(), tuner.kernel("size").args(data.get()), {{items}, {2}});
  EXPECT_THAT(values(data), ElementsAre(2));
  EXPECT_THAT(log, HasSubstr("not-shape-free"));
}

TEST_F(Library, NeverTouchesTheCallersProgramScopeVariables) {
  Tuner tuner = make_tuner();
  tuner.add({"count",
             "global int seen[4096]; kernel void count(global int* out) { out[get_global_id(0)] = "
             "++seen[get_global_id(0)]; }",
             "-cl-std=CL2.0"});
  tuner.enqueue(queue.get(), tuner.kernel("count").args(data.get()), {{4096}});
  EXPECT_THAT(values(data), ElementsAre(0, 1));
}

TEST_F(Library, ABufferThatIsSetAsBytesIsNeverTunedInPlace) {
  for (const bool trust : {false, true}) {
    options.trust = trust;
    Tuner tuner = make_tuner();
    tuner.add(
        {"k", fmt::format("kernel void k(global int* data) {{ data[get_global_id(0)] += {}; }}",
                          trust ? "get_local_size(0) > 0" : "1")});
    cl_mem memory = data.get();
    tuner.enqueue(queue.get(), tuner.kernel("k").set_bytes(0, &memory, sizeof(cl_mem)), singly);
  }
  EXPECT_THAT(values(data), ElementsAre(2));
}

TEST_F(Library, LaunchesAsItIsWhileAnotherProcessTimesTheDevice) {
  Tuner tuner = with_bump();
  const auto turn = lock_device(path(""), {tuner.device().id}, [] { return false; });
  bump(tuner);
  EXPECT_THAT(values(data), ElementsAre(1));
  EXPECT_THAT(log, HasSubstr("too-noisy"));
}

TEST_F(Library, WhatWaitsForTheServiceStaysWithinTheCaptureLimit) {
  setenv("LWSTUNE_CAPTURE_LIMIT", "4200K", 1);
  options.use_service = true;
  Tuner tuner = with_bump();
  unsetenv("LWSTUNE_CAPTURE_LIMIT");
  for (size_t shape = 1; shape <= 20; ++shape) bump(tuner, {{64 * shape}});
  api.clFinish(queue.get());
  tuner.flush();
  EXPECT_EQ(tuner.activity().handed_to_service, 4);
}

TEST_F(Library, RoundsTheRangeUpOnlyForKernelsThatAllowIt) {
  Tuner tuner = make_tuner();
  tuner.add({.name = "bounded",
             .source = "kernel void bounded(global int* data, int n) { if (get_global_id(0) < n) "
                       "++data[get_global_id(0)]; }",
             .terms = {Fit::round_up, {{64}}}});
  tuner.add({.name = "bump", .source = bump_source, .terms = {Fit::round_up, {{64}}}});
  const Range prime{{262139}, {1}};
  tuner.enqueue(queue.get(), tuner.kernel("bounded").args(data.get(), 262139), prime);
  bump(tuner, prime);
  EXPECT_EQ(tuner.lookup("bounded", prime).value().local, Size{64});
  EXPECT_THAT(log, HasSubstr("bump 262139: output-differs"));
  EXPECT_EQ(std::ranges::count(read(data), 2), 262139);
  EXPECT_EQ(read(data).back(), 0);
}

TEST_F(Library, SplitsAPrimeRangeAndProfilesAllItsPieces) {
  const Range prime{{262139}, {1}};
  Tuner tuner = with_bump({Fit::non_uniform});
  queue = Handle(make_queue(context.get(), device, {.profiling = true, .low_priority = true}));
  Profiler profiler(tuner);
  Handle<cl_event> event;
  for (const char* category : {"first", "later", "later"}) {
    tuner.enqueue(queue.get(), tuner.kernel("bump").args(data.get(), 1), prime, {}, event.out());
    profiler.add("bump", event.get(), category);
  }
  const Profile profile = profiler.collect();
  EXPECT_TRUE(tuner.lookup("bump", prime).value().is_split);
  EXPECT_EQ(std::ranges::count(read(data), 3), 262139);
  EXPECT_GT(profile.events.back().times.run, stamps_of(event.get()).run());
  EXPECT_EQ(profile.by_category.at("later").count, 2);
  EXPECT_EQ(profile.by_name.at("bump").run, profile.total.run);

  options.split = false;
  options.level = Level::none;
  EXPECT_FALSE(with_bump().lookup("bump", prime));
}

TEST_F(Library, PredictsANearShapeOnlyWhenAsked) {
  const Range near{{items / 2}, {1}};
  {
    Tuner tuner = with_bump();
    bump(tuner);
    EXPECT_FALSE(tuner.lookup("bump", near));
  }
  options.nearest = true;
  Tuner tuner = with_bump();
  bump(tuner, near);
  EXPECT_TRUE(tuner.lookup("bump", near).value().is_predicted);
  EXPECT_EQ(tuner.activity().swept, 0);
}

TEST_F(Library, ASpentBudgetOrLevelNoneOnlyLaunches) {
  for (const Terms& terms : {Terms{.level = Level::none}, Terms{.budget = Duration{}}}) {
    Tuner tuner = with_bump(terms);
    bump(tuner);
    EXPECT_EQ(tuner.activity().swept, 0);
  }
  EXPECT_THAT(values(data), ElementsAre(2));
}

TEST_F(Library, NamesEachMistake) {
  Tuner tuner = make_tuner();
  const auto failures = tuner.add_all({{"bad", "\nkernel void bad() { misspelt; }"},
                                       {"bump", bump_source},
                                       {"absent", bump_source},
                                       {"bump", bump_source}});
  ASSERT_EQ(failures.size(), 3);
  EXPECT_THAT(failures[0].log, testing::AllOf(HasSubstr(":2:"), HasSubstr("misspelt")));
  EXPECT_THAT(failures[1].log, HasSubstr("no 'absent'"));
  EXPECT_THAT(failures[2].log, HasSubstr("registered already"));
  EXPECT_EQ(tuner.activity().built_from_source, 1);

  EXPECT_THAT(complaint([&] { tuner.kernel("other"); }), HasSubstr("no kernel named 'other'"));
  EXPECT_THAT(complaint([&] { tuner.kernel("bump").args(data.get(), 1.0); }),
              HasSubstr("set argument 1 of bump"));
  EXPECT_THAT(
      complaint([&] { tuner.enqueue(queue.get(), tuner.kernel("bump").args(data.get()), singly); }),
      HasSubstr("argument 1 of bump is not set"));
  EXPECT_THAT(complaint([&] {
                bump(tuner, {{items}, {7}});
              }),
              HasSubstr("CL_INVALID_WORK_GROUP_SIZE"));
  EXPECT_THAT(complaint([&] { bump(tuner, {{items}, {1, 1}}); }), HasSubstr("as many axes"));
  EXPECT_THAT(complaint([&] { tuner.load(std::vector<unsigned char>(500, 7)); }),
              HasSubstr("not a store"));
}

TEST_F(Library, PrecisionAndTensorsSetTheTypeMacros) {
  const KernelSpec spec{
      .name = "mix",
      .source =
          "kernel void mix_in(global LWS_TYPE* out, global IN_TYPE* in) { LWS_STORE4(IN_LOAD4(0, "
          "in) / 2, 0, out); LWS_STORE(IN_LOAD(0, in) / 2, 4, out); }",
      .function = "mix_in",
      .tensors = {{"IN", Element::u8}},
      .terms = {.level = Level::none}};
  for (const Precision precision : {Precision::fp32, Precision::fp16_storage, Precision::fp16}) {
    options.precision = precision;
    Tuner tuner = make_tuner();
    tuner.add(spec);
    const Element element = precision == Precision::fp32 ? Element::f32 : Element::f16;
    const auto out = buffer<char>(5 * size_of(element));
    const auto in = buffer<uint8_t>(4, 201);
    tuner.enqueue(queue.get(), tuner.kernel("mix").args(out.get(), in.get()), {{1}});
    for (size_t at = 0; at < 5; ++at)
      EXPECT_EQ(decode(element, &read<char>(out)[at * size_of(element)]), 100.5);
    EXPECT_EQ(tuner.precision() == Precision::fp16,
              precision == Precision::fp16 && tuner.device().has_fp16);
  }
}

TEST_F(Library, TheWholeCacheTravelsInABuffer) {
  options.store = "";
  Tuner first = with_bump();
  bump(first);
  first.set_integer("tile", -7);
  first.set_record("plan", std::string("a\0b", 3));
  first.import_sizes({{"conv", {4, 2}}});

  Tuner second = make_tuner();
  second.load(first.save());
  second.add({"bump", bump_source});
  EXPECT_EQ(second.lookup("bump", singly).value().local,
            first.lookup("bump", singly).value().local);
  EXPECT_EQ(second.activity().built_from_source, 0);
  EXPECT_EQ(second.integer("tile"), -7);
  EXPECT_EQ(second.integer("plan"), std::nullopt);
  EXPECT_EQ(second.record("plan"), std::string("a\0b", 3));
  EXPECT_EQ(second.export_sizes(), (SizeTable{{"conv", {4, 2, 1}}}));
  EXPECT_FALSE(fs::exists(store_path));
}

TEST_F(Library, AStoreThatCannotBeUsedCostsOnlyAWarning) {
  write("store.db", std::string(5000, 'x'));
  Tuner tuner = with_bump();
  bump(tuner);
  EXPECT_TRUE(tuner.lookup("bump", singly));
  EXPECT_THAT(log, HasSubstr("is not a store"));
}

TEST_F(Library, HandsALaunchToTheServiceAndTakesUpItsAnswer) {
  options.use_service = true;
  Tuner tuner = with_bump();
  const pid_t service = start(command("serve --duty 100 --when-busy"));
  int launches = 0;
  wait_until([&] {
    bump(tuner);
    api.clFinish(queue.get());
    ++launches;
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    return tuner.lookup("bump", singly).has_value();
  });
  kill(service, SIGTERM);
  EXPECT_EQ(finish(service).status, 0);
  EXPECT_EQ(std::pair(tuner.activity().handed_to_service, tuner.activity().swept),
            (std::pair<size_t, size_t>(1, 0)));
  EXPECT_THAT(values(data), ElementsAre(launches));
}

TEST(DeviceClasses, FollowFromNames) {
  const auto of = [](const char* name, const char* version = "") {
    return classify({.name = name, .version = version, .type = DeviceType::gpu});
  };
  EXPECT_EQ(of("Mali-T860").mali, MaliArchitecture::midgard);
  EXPECT_EQ(of("Mali-G76 r0p0").mali, MaliArchitecture::bifrost);
  EXPECT_EQ(of("Mali-G710").mali, MaliArchitecture::valhall);
  EXPECT_FALSE(of("Mali-G710").prefers_images);
  const DeviceInfo adreno = of("QUALCOMM Adreno(TM)", "OpenCL 3.0 Adreno(TM) 740");
  EXPECT_EQ(std::tuple(adreno.adreno_generation, adreno.tier, adreno.prefers_images),
            std::tuple(7, Tier::top, true));
  EXPECT_EQ(of("Adreno 660").tier, Tier::medium);
  EXPECT_EQ(of("AMD Radeon RX 7900").family, Family::radeon);
}

TEST_F(Library, SpecializesOnRequestAndChecksTheGuardsAtEachLaunch) {
  Tuner tuner = make_tuner();
  tuner.set_specialize(true);
  tuner.add({"bump", bump_source});
  for (const int by : {1, 1, 5, 1})
    tuner.enqueue(queue.get(), tuner.kernel("bump").args(data.get(), by), singly);
  EXPECT_THAT(values(data), ElementsAre(8));
  EXPECT_THAT(log, HasSubstr("4 items"));
}

}  // namespace
}  // namespace lwstune
