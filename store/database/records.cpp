#include "store/database/records.hpp"

#include "store/formats/json.hpp"

namespace lwstune {
namespace {

std::string proof_name(std::string_view code, std::string_view kernel) {
  return fmt::format("{}/{}", code, kernel);
}

// Analyses, peaks and trials can be made again, so a damaged one counts as absent.
template <class Value>
std::optional<Value> decode(std::string_view text) {
  try {
    return Json::parse(text).get<Value>();
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

template <class Value>
std::optional<Value> find(const Store& store, const DeviceId& device, RecordKind kind,
                          std::string_view name) {
  const std::optional<Record> record = find_record(store, device, kind, name);
  return record ? decode<Value>(record->value) : std::nullopt;
}

template <class Value>
std::map<std::string, Value> find_under(const Store& store, const DeviceId& device, RecordKind kind,
                                        const std::string& prefix) {
  std::map<std::string, Value> found;
  for (Statement row = store.database().query("SELECT name, value FROM records WHERE device = ? "
                                              "AND kind = ? AND name >= ? AND name < ?",
                                              device.text, name_of(kind), prefix, prefix + '\xff');
       row.step();) {
    const std::string_view name = row.text().substr(prefix.size());
    if (auto value = decode<Value>(row.text())) found.emplace(name, std::move(*value));
  }
  return found;
}

}  // namespace

void put_record(const Store& store, const Record& record) {
  store.database().run(
      "INSERT INTO records VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (device, kind, name) "
      "DO UPDATE SET (value, date) = (?4, ?5) WHERE date <= ?5 AND value != ?4",
      record.device.text, name_of(record.kind), record.name, Blob{record.value},
      record.date.time_since_epoch().count());
}

void replace_record(const Store& store, Record record) {
  if (const auto old = find_record(store, record.device, record.kind, record.name))
    record.date = std::max(record.date, old->date);
  put_record(store, record);
}

std::optional<Record> find_record(const Store& store, const DeviceId& device, RecordKind kind,
                                  std::string_view name) {
  Statement row = store.database().query(
      "SELECT value, date FROM records WHERE device = ? AND kind = ? AND name = ?", device.text,
      name_of(kind), name);
  if (!row.step()) return std::nullopt;
  return Record{device, kind, std::string(name), std::string(row.text()), row.date()};
}

std::vector<Record> all_records(const Store& store, const DeviceId& device) {
  std::vector<Record> found;
  for (Statement row = store.database().query(
           "SELECT kind, name, value, date FROM records WHERE device = ?", device.text);
       row.step();) {
    found.push_back({device, parse_name<RecordKind>(row.text()), std::string(row.text()),
                     std::string(row.text()), row.date()});
  }
  return found;
}

bool has_record(const Store& store, RecordKind kind, std::string_view name) {
  return store.database()
      .query(
          "SELECT 1 FROM records WHERE device IN (SELECT id FROM devices) AND kind = ? AND name = "
          "?",
          name_of(kind), name)
      .step();
}

void put_analysis(const Store& store, const DeviceId& device, const Config& config,
                  const KernelAnalysis& analysis) {
  if (analysis.absent.empty() && analysis.present.empty()) return;
  // Replace even a record with a later date, which may come from another machine's clock.
  const std::string name = proof_name(config.code(), config.kernel);
  replace_record(store, {device, RecordKind::proof, name, dump(analysis)});
}

std::optional<KernelAnalysis> find_analysis(const Store& store, const DeviceId& device,
                                            const Config& config) {
  auto found = find<KernelAnalysis>(store, device, RecordKind::proof,
                                    proof_name(config.code(), config.kernel));
  return found && found->version == checks_version ? found : std::nullopt;
}

std::map<std::string, KernelAnalysis> analyses_of(const Store& store, const DeviceId& device,
                                                  std::string_view code) {
  auto found = find_under<KernelAnalysis>(store, device, RecordKind::proof, proof_name(code, ""));
  std::erase_if(found, [](const auto& entry) { return entry.second.version != checks_version; });
  return found;
}

void put_peaks(const Store& store, const DeviceId& device, const Peaks& peaks) {
  put_record(store, {device, RecordKind::peaks, "", dump(peaks)});
}

std::optional<Peaks> find_peaks(const Store& store, const DeviceId& device) {
  return find<Peaks>(store, device, RecordKind::peaks, "");
}

void put_trial(const Store& store, const DeviceId& device, const Trial& trial) {
  put_record(store, {device, RecordKind::trial, trial.command, dump(trial)});
}

std::vector<Trial> trials_of(const Store& store, const DeviceId& device) {
  std::vector<Trial> trials;
  for (auto& [command, trial] : find_under<Trial>(store, device, RecordKind::trial, ""))
    trials.push_back(std::move(trial));
  return trials;
}

void put_ranking(const Store& store, const DeviceId& device, const std::string& key,
                 const Ranking& ranking) {
  replace_record(store, {device, RecordKind::choice, key, dump(ranking)});
}

std::optional<Ranking> find_ranking(const Store& store, const DeviceId& device,
                                    std::string_view key) {
  return find<Ranking>(store, device, RecordKind::choice, key);
}

std::vector<Ranking> rankings_of(const Store& store, const DeviceId& device) {
  std::vector<Ranking> rankings;
  for (auto& [key, ranking] : find_under<Ranking>(store, device, RecordKind::choice, ""))
    rankings.push_back(std::move(ranking));
  return rankings;
}

}  // namespace lwstune
