// Small values kept beside the results, by device, kind and name. A `proof` is a KernelAnalysis;
// `integer` and `bytes` are values that a library user stores.
#pragma once

#include "common/kernel_analysis.hpp"
#include "common/ranking.hpp"
#include "store/database/store.hpp"

namespace lwstune {

// Small values kept beside the results, by device, kind and name.
enum class RecordKind : uint8_t {
  proof,  // A KernelAnalysis.
  peaks,
  trial,
  integer,  // This and the next are a library user's own.
  bytes,
  command,     // The text of a command line for reports, by its digest.
  own_cache,   // A library whose cache the store's binaries replace; see `OwnCache`.
  superseded,  // By its id, a program whose binary a newer one has replaced.
  choice,      // The alternative that was chosen for a library user's operation.
  mnn,         // An MNN cache file.
};

constexpr std::array<std::string_view, 10> names(RecordKind /*tag*/) {
  return {"proof",   "peaks",     "trial",      "integer", "bytes",
          "command", "own-cache", "superseded", "choice",  "mnn"};
}

struct Record {
  DeviceId device;
  RecordKind kind{};
  std::string name;
  std::string value;
  Date date = today();
};

// An older record does not replace a newer one.
void put_record(const Store& store, const Record& record);
// Replaces the stored one whatever its date.
void replace_record(const Store& store, Record record);
std::optional<Record> find_record(const Store& store, const DeviceId& device, RecordKind kind,
                                  std::string_view name);
std::vector<Record> all_records(const Store& store, const DeviceId& device);
// Whether any device has one.
bool has_record(const Store& store, RecordKind kind, std::string_view name);

// Kernel analyses. The two readers below ignore any made by another `checks_version`.
void put_analysis(const Store& store, const DeviceId& device, const Config& config,
                  const KernelAnalysis& analysis);
std::optional<KernelAnalysis> find_analysis(const Store& store, const DeviceId& device,
                                            const Config& config);
// Keyed by kernel name.
std::map<std::string, KernelAnalysis> analyses_of(const Store& store, const DeviceId& device,
                                                  std::string_view code);

void put_peaks(const Store& store, const DeviceId& device, const Peaks& peaks);
std::optional<Peaks> find_peaks(const Store& store, const DeviceId& device);

void put_trial(const Store& store, const DeviceId& device, const Trial& trial);
std::vector<Trial> trials_of(const Store& store, const DeviceId& device);

// By `ranking_key`.
void put_ranking(const Store& store, const DeviceId& device, const std::string& key,
                 const Ranking& ranking);
std::optional<Ranking> find_ranking(const Store& store, const DeviceId& device,
                                    std::string_view key);
std::vector<Ranking> rankings_of(const Store& store, const DeviceId& device);

}  // namespace lwstune
