#include <set>

#include "common/random.hpp"
#include "common/settings.hpp"
#include "common/text.hpp"
#include "common/workload.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

Size random_size(Random& random, unsigned dims, uint64_t most) {
  const std::array<size_t, 3> axes{random.below(most) + 1, random.below(most) + 1,
                                   random.below(most) + 1};
  return {dims, axes.data()};
}

TEST(Sizes, TheLegalOnesAreExactlyThoseThatMeetEveryRule) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const auto dims = static_cast<unsigned>(random.below(3) + 1);
    const Size global = random_size(random, dims, 24);
    const Limits limits{random_size(random, 3, 24), random.below(200) + 1};
    std::vector<Size> expected;
    for (size_t at = 0; at < global.items(); ++at) {
      const std::array axes{at / global[2] / global[1] + 1, at / global[2] % global[1] + 1,
                            at % global[2] + 1};
      bool legal = axes[0] * axes[1] * axes[2] <= limits.max_group;
      for (unsigned axis = 0; axis < 3; ++axis) {
        legal = legal && global[axis] % axes[axis] == 0 && axes[axis] <= limits.max_axes[axis];
      }
      ASSERT_EQ(is_legal({dims, axes.data()}, global, limits), legal);
      if (legal) expected.emplace_back(dims, axes.data());
    }
    ASSERT_EQ(legal_sizes(global, limits), expected);
    ASSERT_EQ(Size::parse(global.text()), global);
  }
}

TEST(Sizes, APrimeHasOnlyOneAndItself) {
  EXPECT_THAT(legal_sizes({757}, {{1024, 1024, 64}, 1024}), ElementsAre(Size{1}, Size{757}));
  EXPECT_THAT(legal_sizes({757}, {{256, 256, 64}, 256}), ElementsAre(Size{1}));
}

TEST(Ids, DifferExactlyWhenTheirConfigurationsDo) {
  Random random(2);
  std::map<ConfigId, std::tuple<std::string, std::string, Shape>> seen;
  for (int round = 0; round < 20000; ++round) {
    // Few letters, so that text often moves from one field to the next.
    const auto word = [&] { return std::string(random.below(3), '1'); };
    const auto size = [&] {
      return random_size(random, static_cast<unsigned>(random.below(3)), 2);
    };
    const Config config{{word()}, word(), {size(), size(), random.below(2) == 0}};
    const std::tuple fields{config.program.text, config.kernel, config.shape};
    ASSERT_EQ(seen.emplace(config.id(), fields).first->second, fields);
  }
  EXPECT_EQ(seen.size(), 3 * 3 * 7 * 7 * 2);
}

TEST(Ids, OfDevicesIgnoreMemoryButNotTheDriversBuild) {
  DeviceFacts facts = some_device();
  facts.memory = {1};
  EXPECT_EQ(identify(facts), some_device().id);
  facts.driver_build = "2";
  EXPECT_NE(identify(facts), some_device().id);
}

TEST(Units, AreReadAsPeopleTypeThem) {
  EXPECT_EQ(parse_duration("90s"), std::chrono::seconds(90));
  EXPECT_EQ(parse_duration(" 1.5 M"), std::chrono::seconds(90));
  EXPECT_EQ(parse_bytes("64 kB"), Bytes{65536});
  for (const char* bad : {"", "-1s", "nan", "1e99", "ten", "5 parsecs"}) {
    EXPECT_THAT(complaint([&] { parse_duration(bad); }), HasSubstr("is not a duration")) << bad;
  }
  EXPECT_EQ(format_duration(Duration(12345)), "12.3 µs");
}

TEST(Settings, ABadVariableIsNamed) {
  EXPECT_THAT(complaint([] {
                Settings::from_environment({{"LWSTUNE_LEVEL", "best"}});
              }),
              HasSubstr("LWSTUNE_LEVEL: 'best' is not one of none, fast"));
}

TEST(Settings, AreAllInTheManual) {
  const std::string manual = read_file(source_dir / "docs/commands.md");
  for (const Setting& setting : settings_table()) {
    EXPECT_TRUE(contains(manual, "--" + std::string(setting.name))) << setting.name;
  }
}

TEST(Reasons, AreAllInTheManual) {
  const std::string manual = read_file(source_dir / "docs/reasons.md");
  for (const std::string_view name : names(Reason{})) EXPECT_TRUE(contains(manual, name)) << name;
}

TEST(Text, CannotSteerATerminal) {
  EXPECT_EQ(printable("a\033[2Jb\xc2\x9b\n"), "a?[2Jb??");
}

TEST(Fills, AreSeededWithinTheirBoundsAndRepeatTheirPattern) {
  Memory memory{.size = {200'000}, .element = Element::u8, .fill = RandomFill{1, 3, 5}};
  const std::string bytes = contents(memory);
  EXPECT_THAT(std::set(bytes.begin(), bytes.end()), ElementsAre(3, 4, 5));
  EXPECT_TRUE(bytes.starts_with(pattern(memory) + pattern(memory)));
  std::get<RandomFill>(memory.fill).seed = 2;
  EXPECT_TRUE(contents(memory) != bytes);
  EXPECT_EQ(contents({.size = {4}, .element = Element::f16, .fill = ConstantFill{1.5}}),
            std::string("\0>\0>", 4));
}

TEST(Fills, MayStartInTheMiddleOfTheirBytes) {
  const BytesFill fill{std::make_shared<const std::string>("abcdef"), {}, 4};
  EXPECT_EQ(contents({.size = {6}, .fill = fill}), "efabcd");
}

TEST(Fills, AreCheckedToTheEndOfALargeFile) {
  const ScratchFolder folder;
  std::string bytes = contents({.size = {5'000'003}, .fill = RandomFill{1, 0, 255}});
  const fs::path file = folder.path() / "data";
  const Memory memory{.size = {bytes.size()}, .fill = FileFill{file, digest(bytes)}};
  write_file(file, bytes);
  EXPECT_TRUE(contents(memory) == bytes);
  bytes.back() ^= 1;
  for (const std::string& damaged : {bytes, bytes + 'x', bytes.substr(1)}) {
    write_file(file, damaged);
    EXPECT_THAT(complaint([&] { contents(memory); }), HasSubstr("is damaged"));
  }
}

TEST(Devices, AnswerToTheirTypeAndToPartOfTheirName) {
  const DeviceFacts facts{.name = "Card 9000", .type = DeviceType::gpu};
  for (const char* text : {"gpu", "GPU", "card", "9000"}) EXPECT_TRUE(matches_device(facts, text));
  for (const char* text : {"cpu", "gp"}) EXPECT_FALSE(matches_device(facts, text));
}

}  // namespace
}  // namespace lwstune
