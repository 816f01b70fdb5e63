#include <mnn_cache_generated.h>

#include "common/random.hpp"
#include "store/database/acl_rows.hpp"
#include "store/formats/mnn_cache.hpp"
#include "tests/support.hpp"

namespace lwstune {
namespace {

class Mnn : public Scratch {
 protected:
  static std::string bytes_of(const flatbuffers::FlatBufferBuilder& builder) {
    return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
  }

  static flatbuffers::Offset<mnn::Tuning> tuning(flatbuffers::FlatBufferBuilder& builder,
                                                 const char* key,
                                                 const std::vector<uint32_t>& global,
                                                 const std::vector<uint32_t>& local,
                                                 const char* md5 = "0123") {
    return mnn::CreateTuningDirect(builder, key, &global, &local, 7, "program", md5);
  }

  static std::string some_cache() {
    flatbuffers::FlatBufferBuilder builder;
    const std::vector<uint8_t> code{'e', 'l', 'f'};
    const std::vector<uint32_t> numbers{1, 2, 3};
    const std::vector tunings{tuning(builder, "twist8_8", {262144}, {1}),
                              tuning(builder, "twister", {262144}, {1}),
                              tuning(builder, "pool", {7, 7, 3}, {0, 0, 0, 1})};
    const std::vector programs{mnn::CreateProgramDirect(builder, &code, "program")};
    const std::vector gemms{mnn::CreateGemmDirect(builder, &numbers, &numbers, "4567")};
    const std::vector backends{
        mnn::CreateBackendDirect(builder, "Mali-G78", &programs, &tunings, &gemms, "r32")};
    builder.Finish(mnn::CreateCacheDirect(builder, &backends));
    return bytes_of(builder);
  }

  mnn::BackendT exported() const {
    const Ran ran = lwstune("export --format mnn out.cache");
    EXPECT_EQ(ran.status, 0) << ran.err;
    return std::move(*mnn::UnPackCache(read_file(path("out.cache")).data())->backends.at(0));
  }
};

TEST_F(Mnn, SizesBecomeRowsAndGoBackWithWhatWasTunedSince) {
  write("in.cache", some_cache());
  EXPECT_THAT(lwstune("import in.cache").out, HasSubstr("Left out 1 binary"));
  EXPECT_THAT(acl_rows(store(), store().devices().at(0).id),
              testing::Contains(AclRow{"pool_7x7x3", {}}));
  write("rows.csv", "pool_7x7x3;4;2;1\n");
  lwstune("import rows.csv");
  lwstune("tune", host("plain"));

  const mnn::BackendT backend = exported();
  EXPECT_THAT(backend.tunings.at(0)->local, ElementsAre(result_of("twist").candidate.local[0]));
  EXPECT_THAT(backend.tunings.at(1)->local, ElementsAre(1));
  EXPECT_THAT(backend.tunings.at(2)->local, ElementsAre(4, 2, 1, 1));
  EXPECT_EQ(backend.device + backend.tunings[0]->md5 + backend.gemms.at(0)->md5,
            "Mali-G7801234567");
  EXPECT_THAT(backend.programs, IsEmpty());
}

TEST_F(Mnn, BinariesTravelOnlyOnRequest) {
  write("in.cache", some_cache());
  lwstune("import --binaries in.cache");
  EXPECT_EQ(exported().programs.size(), 1);
  lwstune("export shipped.db");
  variables["LWSTUNE_STORE"] = path("other.db");
  lwstune("import shipped.db");
  EXPECT_THAT(exported().programs, IsEmpty());
}

TEST_F(Mnn, ACacheOfOnlyBinariesLeavesTheStoreUsable) {
  flatbuffers::FlatBufferBuilder builder;
  const std::vector<uint8_t> code{'e', 'l', 'f'};
  const std::vector programs{mnn::CreateProgramDirect(builder, &code, "program")};
  const std::vector backends{mnn::CreateBackendDirect(builder, "Mali-G78", &programs)};
  builder.Finish(mnn::CreateCacheDirect(builder, &backends));
  write("untuned.cache", bytes_of(builder));
  write("tuned.cache", some_cache());
  lwstune("import untuned.cache");
  EXPECT_THAT(exported().tunings, IsEmpty());
  lwstune("import tuned.cache");
  EXPECT_EQ(exported().tunings.size(), 3);
}

TEST_F(Mnn, AnOlderLayoutAndADamagedFileAreRefusedByName) {
  flatbuffers::FlatBufferBuilder builder;
  const std::vector tunings{tuning(builder, "pool", {7, 7}, {4, 4}, nullptr)};
  builder.Finish(mnn::CreateCacheWithoutBackendsDirect(builder, nullptr, &tunings));
  write("old.cache", bytes_of(builder));
  write("cut.cache", some_cache().substr(0, 100));
  EXPECT_THAT(lwstune("import old.cache").err, HasSubstr("older layout"));
  EXPECT_THAT(lwstune("import cut.cache").err, HasSubstr("damaged"));
  EXPECT_FALSE(fs::exists(store_path));
}

TEST_F(Mnn, ACacheWithAnyByteChangedIsReadOrRefused) {
  Random random(1);
  size_t refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string bytes = some_cache();
    bytes[random.below(bytes.size())] = static_cast<char>(random.below(256));
    const std::string why =
        complaint([&] { EXPECT_LE(MnnCache(bytes, some_device()).rows().size(), 3); });
    EXPECT_THAT(why, testing::AnyOf("", HasSubstr("MNN cache")));
    refused += why.empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 500);
}

}  // namespace
}  // namespace lwstune
