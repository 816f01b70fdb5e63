#include "common/opencl/program_id.hpp"

#include "common/source_text.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

TEST(Includes, AreFoundHoweverTheyAreSpelt) {
  EXPECT_THAT(
      find_includes(
          "\xef\xbb\xbf#include \"a\"\r\n /* x\n */ # /**/ inc\\\nlude <b//c>\r%:include\"d\"\n"
          "#if 0\n#include \"e\"\n#endif\n// #include \"no\"\n\"#include <no>\"")
          .names,
      ElementsAre("a", "b//c", "d", "e"));
}

TEST(Includes, ThatCannotBeReadAreSaidToBeSo) {
  for (const char* source : {"?\?=include \"a\"", "#if __has_include(\"a\")", "#include"}) {
    EXPECT_THAT(find_includes(source).unpinned, Not(IsEmpty())) << source;
  }
}

using ProgramIds = Scratch;

TEST_F(ProgramIds, FollowHeadersButNotTheirFolder) {
  for (const std::string folder : {"one", "two"}) {
    write(folder + "/with space/a.h", "#include \"b.h\"");
    write(folder + "/with space/b.h", "#include \"a.h\"");
  }
  const auto id = [&](const std::string& folder) {
    return identify({.code = "#include <a.h>",
                     .options = "-I \"with space\"",
                     .directory = path(folder)})
        .id;
  };
  EXPECT_EQ(id("one"), id("two"));
  write("two/with space/b.h", "");
  EXPECT_NE(id("one"), id("two"));
  const ProgramId before = id("one");
  write("one/a.h", "// Found first by some drivers.");
  EXPECT_NE(id("one"), before);
}

TEST_F(ProgramIds, FollowIncludesThatMacrosName) {
  const auto identity = [&](const std::string& include) {
    return identify({.code = "#define QUOTED(x) #x\n#define TEXT(x) QUOTED(x)\n#define FILE_OF(x) "
                             "TEXT(FOLDER/x)\n#include " +
                             include,
                     .options = "-DFOLDER=sub",
                     .directory = path("")});
  };
  write("sub/a.h", "int a;");
  const Identity before = identity("FILE_OF(a.h)");
  EXPECT_THAT(before.unpinned, IsEmpty());
  write("sub/a.h", "int b;");
  EXPECT_NE(identity("FILE_OF(a.h)").id, before.id);
  for (const char* include : {"UNKNOWN", "FILE_OF(__OPENCL_VERSION__)"})
    EXPECT_THAT(identity(include).unpinned, Not(IsEmpty()));
}

}  // namespace
}  // namespace lwstune
