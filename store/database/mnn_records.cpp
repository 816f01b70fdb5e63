#include "store/database/mnn_records.hpp"

#include "store/database/records.hpp"

namespace lwstune {
namespace {

constexpr std::string_view without_binaries = "cache";

}  // namespace

std::optional<MnnCache> find_mnn_cache(const Store& store, const DeviceFacts& device,
                                       bool with_binaries) {
  std::optional<Record> record;
  if (with_binaries) record = find_record(store, device.id, RecordKind::mnn, mnn_with_binaries);
  if (!record) record = find_record(store, device.id, RecordKind::mnn, without_binaries);
  if (!record) return std::nullopt;
  MnnCache cache(record->value, device);
  if (record->name != mnn_with_binaries) cache.drop_binaries();
  return cache;
}

void put_mnn_cache(const Store& store, const DeviceFacts& device, MnnCache cache) {
  if (std::optional<MnnCache> older = find_mnn_cache(store, device, true))
    cache.add(std::move(*older));
  if (cache.binary_count() > 0 || find_record(store, device.id, RecordKind::mnn, mnn_with_binaries))
    replace_record(store,
                   {device.id, RecordKind::mnn, std::string(mnn_with_binaries), cache.bytes()});
  cache.drop_binaries();
  replace_record(store, {device.id, RecordKind::mnn, std::string(without_binaries), cache.bytes()});
}

bool has_mnn_cache(const Store& store, const DeviceId& device) {
  return find_record(store, device, RecordKind::mnn, without_binaries).has_value();
}

}  // namespace lwstune
