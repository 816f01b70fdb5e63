#include "store/formats/mnn_cache.hpp"

#include <mnn_cache_generated.h>
#include <algorithm>
#include <cctype>
#include <set>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

template <class Root>
const Root* verified(const std::string& bytes) {
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  return verifier.VerifyBuffer<Root>(nullptr) ? flatbuffers::GetRoot<Root>(bytes.data()) : nullptr;
}

template <class List>
size_t length_of(const List* list) {
  return list != nullptr ? list->size() : 0;
}

template <class List, class Measure>
size_t sum_of(const List* list, const Measure& measure) {
  size_t sum = 0;
  for (flatbuffers::uoffset_t at = 0; at < length_of(list); ++at) sum += measure(*list->Get(at));
  return sum;
}

// Entries can share their contents, so a small file could unpack to a huge cache.
size_t unpacked_length(const mnn::Cache& cache) {
  const auto lengths = [](const auto*... lists) { return (length_of(lists) + ...); };
  const auto shapes = [](const auto* tensors) {
    return sum_of(tensors, [](const mnn::Tensor& one) { return length_of(one.shape()); });
  };
  return sum_of(cache.ready(),
                [&](const mnn::Operator& one) {
                  return lengths(one.name()) + shapes(one.inputs()) + shapes(one.outputs());
                }) +
         sum_of(cache.backends(), [&](const mnn::Backend& backend) {
           return lengths(backend.device(), backend.driver()) +
                  sum_of(backend.programs(),
                         [&](const mnn::Program& one) {
                           return lengths(one.binary(), one.name(), one.kernel(), one.options(),
                                          one.md5());
                         }) +
                  sum_of(backend.tunings(),
                         [&](const mnn::Tuning& one) {
                           return lengths(one.key(), one.global(), one.local(), one.program(),
                                          one.md5());
                         }) +
                  sum_of(backend.gemms(), [&](const mnn::Gemm& one) {
                    return lengths(one.size(), one.parameters(), one.md5());
                  });
         });
}

[[noreturn]] void refuse_as_older() {
  fail("it is an MNN cache in an older layout than MNN 3.6's; let that version write a new one");
}

[[noreturn]] void refuse(const std::string& bytes) {
  const auto* oldest = verified<mnn::CacheWithoutBackends>(bytes);
  const auto* older = verified<mnn::CacheWithVersions>(bytes);
  if ((oldest != nullptr && length_of(oldest->programs()) + length_of(oldest->tunings()) > 0) ||
      (older != nullptr && length_of(older->backends()) > 0))
    refuse_as_older();
  fail("it is a damaged or empty MNN cache, or another kind of binary file");
}

std::string name_in_mnn(const DeviceFacts& device) {
  if (contains(device.name, "QUALCOMM Adreno") || contains(device.name, "Qualcomm"))
    return device.version.substr(std::max<size_t>(device.version.size(), 14) - 14);
  const bool goes_by_vendor =
      !contains(device.name, "Mali") &&
      (contains(device.vendor, "Advanced Micro Devices") || contains(device.vendor, "Intel"));
  return goes_by_vendor ? device.vendor : device.name;
}

Size size_of(const std::vector<uint32_t>& numbers, size_t dims) {
  const std::vector<size_t> axes(numbers.begin(), numbers.end());
  return {static_cast<unsigned>(dims), axes.data()};
}
Size global_of(const mnn::TuningT& tuning) {
  return size_of(tuning.global, tuning.global.size());
}
// A zero stands for the driver's choice.
Size local_of(const mnn::TuningT& tuning) {
  const Size local = size_of(tuning.local, tuning.global.size());
  return local.items() != 0 ? local : Size{};
}
std::string id_of(const mnn::TuningT& tuning) {
  return tuning.key + '_' + global_of(tuning).text();
}

// A key is the kernel's name, perhaps with numbers or an underscore after it.
bool is_of_kernel(std::string_view key, std::string_view kernel) {
  return key.starts_with(kernel) &&
         (key.size() == kernel.size() ||
          std::isalpha(static_cast<unsigned char>(key[kernel.size()])) == 0);
}

template <class Entry, class Key>
void add_missing(std::vector<std::unique_ptr<Entry>>& own,
                 std::vector<std::unique_ptr<Entry>>& older, const Key& key) {
  std::set<decltype(key(*own.front()))> keys;
  for (const auto& entry : own) keys.insert(key(*entry));
  for (auto& entry : older) {
    if (keys.insert(key(*entry)).second) own.push_back(std::move(entry));
  }
}

}  // namespace

bool MnnCache::may_be(std::string_view bytes) {
  return bytes.size() >= 8 && bytes[0] != 0 && bytes[0] % 4 == 0 &&
         bytes.substr(1, 3) == std::string_view("\0\0\0", 3);
}

MnnCache::MnnCache(std::string_view bytes, const DeviceFacts& device) {
  const std::string aligned(bytes);
  const auto* root = verified<mnn::Cache>(aligned);
  if (root == nullptr || length_of(root->backends()) == 0) refuse(aligned);
  if (unpacked_length(*root) > 4 * bytes.size())
    fail("it is a damaged MNN cache, whose entries overlap");
  cache_.reset(root->UnPack());
  auto& backends = cache_->backends;
  if (backends.size() > 1) {
    std::string names;
    for (const auto& backend : backends) names += "\n  " + printable(backend->device);
    std::erase_if(backends, [&](const auto& backend) {
      return trimmed(backend->device) != name_in_mnn(device);
    });
    if (backends.empty())
      fail("it is an MNN cache for other devices than {}:{}", name_in_mnn(device), names);
    backends.resize(1);
  }
  // The lists may all be empty: a cache that MNN wrote without tuning holds only binaries.
  if (backends[0]->device.empty()) refuse(aligned);
  for (const auto& tuning : backends[0]->tunings) {
    if (tuning->md5.empty() && !tuning->key.empty()) refuse_as_older();
    const size_t dims = tuning->global.size();
    if (tuning->key.empty() || dims == 0 || dims > Size::max_dims || tuning->local.size() < dims ||
        std::ranges::max(tuning->local) > 1 << 16)
      fail("it is a damaged MNN cache: the entry '{:.80}' has an impossible size",
           printable(tuning->key));
  }
}
MnnCache::MnnCache(MnnCache&& other) noexcept = default;
MnnCache::~MnnCache() = default;

std::string MnnCache::bytes() const {
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(mnn::Cache::Pack(builder, cache_.get()));
  return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
}

const std::string& MnnCache::device_name() const {
  return cache_->backends[0]->device;
}
bool MnnCache::is_for(const DeviceFacts& device) const {
  return trimmed(device_name()) == name_in_mnn(device);
}
size_t MnnCache::gemm_count() const {
  return cache_->backends[0]->gemms.size();
}
size_t MnnCache::binary_count() const {
  return cache_->backends[0]->programs.size();
}
void MnnCache::drop_binaries() {
  cache_->backends[0]->programs.clear();
}

std::vector<AclRow> MnnCache::rows() const {
  std::vector<AclRow> rows;
  std::set<std::string> ids;
  for (const auto& tuning : cache_->backends[0]->tunings) {
    if (ids.insert(id_of(*tuning)).second)
      rows.push_back({id_of(*tuning), with_three_axes(local_of(*tuning))});
  }
  return rows;
}

void MnnCache::add(MnnCache older) {
  mnn::BackendT& own = *cache_->backends[0];
  mnn::BackendT& other = *older.cache_->backends[0];
  if (own.device != other.device)
    fail(
        "the store has MNN's cache of {} for this device, and this one is of {}; choose another "
        "--store",
        printable(other.device), printable(own.device));
  add_missing(own.tunings, other.tunings, id_of);
  add_missing(own.gemms, other.gemms, [](const mnn::GemmT& gemm) { return gemm.size; });
  if (own.driver == other.driver)
    add_missing(own.programs, other.programs, [](const mnn::ProgramT& program) {
      return std::pair(program.name, program.options);
    });
}

size_t MnnCache::update(const std::vector<AclRow>& rows, const std::vector<Result>& results) {
  std::map<std::string, Size> by_id;
  for (const AclRow& row : rows) by_id.emplace(row.id, row.local);
  std::multimap<Shape, const Result*> by_shape;
  for (const Result& result : results) {
    if (result.outcome == Outcome::tuned && !result.has_own_id() && result.guards.empty() &&
        result.config.terms.empty() && !result.is_superseded())
      by_shape.emplace(result.config.shape, &result);
  }
  size_t changed = 0;
  for (const auto& tuning : cache_->backends[0]->tunings) {
    const Size global = global_of(*tuning);
    Size local = local_of(*tuning);
    if (const auto row = by_id.find(id_of(*tuning)); row != by_id.end())
      local = row->second.is_null() ? Size{} : Size(global.dims(), row->second.begin());
    // MNN rounds the range up to the size, and its kernels check their bounds.
    const Result* heaviest = nullptr;
    for (auto [at, end] = by_shape.equal_range({round_up(global, local), local}); at != end; ++at) {
      if (is_of_kernel(tuning->key, at->second->config.kernel) &&
          (heaviest == nullptr || at->second->usage.time > heaviest->usage.time))
        heaviest = at->second;
    }
    if (heaviest != nullptr) local = heaviest->candidate.local;
    if (local == local_of(*tuning)) continue;
    ++changed;
    for (unsigned axis = 0; axis < global.dims(); ++axis)
      tuning->local[axis] = local.is_null() ? 0 : static_cast<uint32_t>(local[axis]);
  }
  return changed;
}

}  // namespace lwstune
