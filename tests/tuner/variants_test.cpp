#include <cmath>

#include "store/formats/json.hpp"
#include "store/formats/workload_file.hpp"
#include "tests/tuner/library/fixture.hpp"
#include "tuner/measure/output_validator.hpp"
#include "tuner/search/variant_explorer.hpp"

namespace lwstune {
namespace {

// The scripted clock times a larger SPIN as slower. 1 does not build, 2 is wrong, 3 is NaN and 4 is
// nearly right.
constexpr const char* source = R"(
kernel void k(global float* out, local float* room, global const float* in) {
#if SPIN == 1
#error
#endif
  room[get_local_id(0)] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = room[get_local_id(0)] + (SPIN == 2 ? 1 : SPIN == 3 ? NAN : SPIN == 4 ? 1e-4f : 0);
})";

class Spaces : public WithContext {
 protected:
  Spaces() {
    fake("cost=SPIN");
    setenv("FAKE_DRIVER_SCRIPT", variables["FAKE_DRIVER_SCRIPT"].c_str(), 1);
  }

  Ran tune(const std::string& changes = "{}") const {
    Json json = Json::parse(
        R"({"source": "k.cl", "kernel": "k", "problem": {"N": 4096}, "parameters": {"SPIN": [1, 2, 3, 4, 300, 3000], "GROUP": [16]},
        "global": "N", "local": "GROUP", "reference": {"SPIN": 3000, "GROUP": 16},
        "args": [{"buffer": "float", "count": 4096}, {"local": "4 * GROUP"}, {"buffer": "float", "count": 4096, "fill": "random"}]})");
    json.merge_patch(Json::parse(changes));
    write("k.cl", source);
    write("w.json", json.dump());
    return lwstune("tune w.json");
  }
};

TEST_F(Spaces, AWinnerMatchesBitForBitAndFailuresAreRecorded) {
  EXPECT_THAT(tune().out, HasSubstr("k 4096: GROUP=16 SPIN=300\n"));
  const Result result = result_of("k");
  EXPECT_EQ(result.detail, "6 variants, 1 unbuilt, 3 wrong");
  EXPECT_TRUE(store().binary(result.device, result.candidate_program));
  EXPECT_EQ(Json::parse(lwstune("list --json").out).at(0)["parameters"]["SPIN"], 300);
  EXPECT_THAT(lwstune("report --format csv").out, HasSubstr("GROUP=16 SPIN=300"));
  EXPECT_THAT(tune().out, HasSubstr("Swept 0"));
}

TEST_F(Spaces, AToleranceAdmitsWhatIsNearButNeverNan) {
  EXPECT_THAT(tune(R"({"tolerance": {"absolute": 1e-3}})").out, HasSubstr("SPIN=4\n"));
  const float nan = NAN;
  const std::string_view bytes(reinterpret_cast<const char*>(&nan), sizeof nan);
  EXPECT_FALSE(agrees(bytes, bytes, Element::f32, std::nullopt));
  EXPECT_FALSE(agrees(bytes, bytes, Element::f32, Space::Tolerance{1e30, 1e30}));
}

TEST_F(Spaces, AFaultIsNamedBeforeAnythingIsBuilt) {
  const std::pair<const char*, const char*> faults[] = {
      {R"({"constraints": ["SPIN +"]})", "constraints[0]: 'SPIN +'"},
      {R"({"constraints": ["SPIN = 4"]})", "compare with =="},
      {R"({"global": "N / TILE"})", "unknown name TILE; the names are GROUP, N, SPIN"},
      {R"({"constraints": ["SPIN < 0"], "reference": null})",
       "no variant is left; most are ruled out by constraints[0]"},
      {R"({"local": "GROUP + 1"})", "does not divide the global size"},
      {R"({"reference": {"SPIN": 5}})", "reference: expected one of its listed values"},
      {R"({"parameters": {"A B": [1]}})", "not a name that C would take"}};
  for (const auto& [change, message] : faults) EXPECT_THAT(tune(change).err, HasSubstr(message));
  EXPECT_FALSE(fs::exists(store_path));
}

TEST_F(Spaces, TheLibraryTunesThemAndGivesParametersOrAReadyKernel) {
  const KernelSpec spec{.name = "k",
                        .source = source,
                        .space = Space{.parameters = {{"SPIN", {4, 3000}}, {"GROUP", {16}}},
                                       .extents = {"N"},
                                       .global = {"N"},
                                       .local = {"GROUP"},
                                       .reference = {{"SPIN", 3000}, {"GROUP", 16}},
                                       .tolerance = Space::Tolerance{1e-3}},
                        .problem = {1024},
                        .local_memory = {{1, "4 * GROUP"}}};
  const auto in = buffer(4096, 1.0F);
  const auto out = buffer(4096, 0.0F);
  const Values best{{"GROUP", 16}, {"SPIN", 4}};
  {
    Tuner tuner = make_tuner();
    tuner.add(spec);
    EXPECT_EQ(tuner.tiling("k", {4096}).parameters.at("SPIN"), 3000);
    tuner.enqueue(queue.get(), tuner.kernel("k").args(out.get(), in.get()), {{4096}});
    EXPECT_THAT(values<float>(out), ElementsAre(1 + 1e-4F));
    EXPECT_EQ(tuner.parameters("k", {4096}), best);
    EXPECT_EQ(tuner.parameters("k", {2048}), std::nullopt);
  }
  options.nearest = true;
  Tuner tuner = make_tuner();
  tuner.add(spec);
  Tiling tiling = tuner.tiling("k", {2048});
  EXPECT_EQ(tiling.parameters, best);
  tuner.enqueue(queue.get(), tiling.kernel.args(in.get(), out.get()), tiling.range);
  EXPECT_EQ(std::ranges::count(read<float>(in), 1.0F), 2048);
  EXPECT_EQ(std::pair(tuner.activity().built_from_source, tuner.activity().swept),
            (std::pair<size_t, size_t>(0, 0)));
}

TEST(VariantExplorer, ClimbsASpaceOfABillionPointsWithoutListingIt) {
  Space space{.constraints = {"P0 + P1 > 2"}, .extents = {"N"}, .global = {"N"}};
  for (int at = 0; at < 9; ++at)
    space.parameters.push_back({fmt::format("P{}", at), {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}});
  const Variants variants(
      {.program = std::make_shared<ProgramSpec>(), .global = {64}, .space = space});
  VariantExplorer explorer(variants, {{256, 256, 256}, 256}, 1);
  Duration best = Duration::max();
  for (int tried = 0; tried < 60;) {
    for (const Variants::Index index : explorer.propose()) {
      const Values values = variants.values(index);
      const Duration time(1000 + 300 * std::abs(values.at("P2") - 7) +
                          200 * std::abs(values.at("P5") - 3) +
                          100 * std::abs(values.at("P8") - 5));
      explorer.observe(index, time);
      best = std::min(best, time);
      ++tried;
    }
  }
  EXPECT_EQ(variants.count(), 1'000'000'000);
  EXPECT_EQ(best, Duration(1000));
}

}  // namespace
}  // namespace lwstune
