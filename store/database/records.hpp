// Small values kept beside the results, by device, kind and name. A `proof` is a KernelAnalysis;
// `integer` and `bytes` are values that a library user stores.
#pragma once

#include "common/kernel_analysis.hpp"
#include "store/database/store.hpp"

namespace lwstune {

enum class RecordKind : uint8_t { proof, peaks, trial, integer, bytes };
constexpr std::array<std::string_view, 5> names(RecordKind /*tag*/) {
  return {"proof", "peaks", "trial", "integer", "bytes"};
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

// Kernel analyses. The two readers below ignore any made by another `checks_version`.
void put_analysis(const Store& store, const DeviceId& device, const Config& config,
                  const KernelAnalysis& analysis);
std::optional<KernelAnalysis> find_analysis(const Store& store, const DeviceId& device,
                                            const ProgramId& program, std::string_view kernel);
// Keyed by kernel name.
std::map<std::string, KernelAnalysis> analyses_of(const Store& store, const DeviceId& device,
                                                  const ProgramId& program);

void put_peaks(const Store& store, const DeviceId& device, const Peaks& peaks);
std::optional<Peaks> find_peaks(const Store& store, const DeviceId& device);

void put_trial(const Store& store, const DeviceId& device, const Trial& trial);
std::vector<Trial> trials_of(const Store& store, const DeviceId& device);

}  // namespace lwstune
