#include "store/records.hpp"

#include "store/json.hpp"

namespace lwstune {
namespace {

std::string proof_name(const ProgramId& program, std::string_view kernel) {
  return fmt::format("{}/{}", program.text, kernel);
}

// All of these can be made again, so one that is damaged counts as absent.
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
      "DO UPDATE SET (value, date) = (?4, ?5) WHERE date <= ?5",
      record.device.text, name_of(record.kind), record.name, Blob{record.value},
      record.date.time_since_epoch().count());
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

void put_clearance(const Store& store, const DeviceId& device, const Config& config,
                   const Clearance& clearance) {
  if (!clearance.is_lasting()) return;
  put_record(store, {device, RecordKind::proof, proof_name(config.program, config.kernel),
                     dump(clearance)});
}

std::optional<Clearance> find_clearance(const Store& store, const DeviceId& device,
                                        const ProgramId& program, std::string_view kernel) {
  return find<Clearance>(store, device, RecordKind::proof, proof_name(program, kernel));
}

std::map<std::string, Clearance> clearances_of(const Store& store, const DeviceId& device,
                                               const ProgramId& program) {
  return find_under<Clearance>(store, device, RecordKind::proof, proof_name(program, ""));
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

}  // namespace lwstune
