#include "store/database/prune.hpp"
#include "store/database/acl_rows.hpp"

#include <algorithm>
#include <span>

namespace lwstune {
namespace {

constexpr Bytes empty_store{96 << 10};  // With room to spare.

// The size without free pages, which stay in the file until the transaction commits.
Bytes used(const Database& database) {
  const int64_t pages =
      database.number("PRAGMA page_count") - database.number("PRAGMA freelist_count");
  return {static_cast<uint64_t>(pages * database.number("PRAGMA page_size"))};
}

PruneReport count_rows(const Database& database) {
  const auto count = [&](std::string_view table) {
    return static_cast<size_t>(database.number(fmt::format("SELECT count(*) FROM {}", table)));
  };
  return {count("results"), count("landscapes"), count("binaries"), count("acl_rows")};
}

void drop_orphans(const Database& database) {
  database.script(R"(
    UPDATE results SET candidate = json_remove(candidate, '$.tried_copies')
      WHERE guards = '' AND json_valid(candidate) AND (device, config_id) IN (
        SELECT device, config_id FROM results WHERE guards LIKE '%"copy"%'
          AND (device, candidate_program) NOT IN (SELECT device, program FROM binaries));
    DELETE FROM results WHERE guards LIKE '%"copy"%'
      AND (device, candidate_program) NOT IN (SELECT device, program FROM binaries);
    DELETE FROM results WHERE guards > '' AND (device, config_id) NOT IN
      (SELECT device, config_id FROM results WHERE guards = '');
    DELETE FROM landscapes WHERE (device, config_id, guards) NOT IN
      (SELECT device, config_id, guards FROM results);
    DELETE FROM sources WHERE program NOT IN
      (SELECT program FROM results UNION SELECT program FROM binaries);
    DELETE FROM aliases WHERE program NOT IN (SELECT program FROM sources);
    DELETE FROM records WHERE kind = 'proof'
      AND substr(name, 1, instr(name, '/') - 1) NOT IN (SELECT program FROM results UNION SELECT kernel_id FROM results);
    DELETE FROM records WHERE kind = 'superseded' AND name NOT IN (SELECT program FROM binaries);
    DELETE FROM records WHERE kind = 'own-cache' AND device NOT IN (SELECT device FROM binaries);
    DELETE FROM records WHERE kind IN ('trial', 'command') AND name NOT IN (SELECT command FROM results);)");
}

void drop(const Store& store, const BinaryEntry& entry) {
  store.database().run("DELETE FROM binaries WHERE device = ? AND program = ?", entry.device.text,
                       entry.program.text);
}

void drop_superseded(const Store& store) {
  for (const BinaryEntry& entry : store.binaries()) {
    if (entry.is_superseded) drop(store, entry);
  }
  store.database().script("DELETE FROM results WHERE superseded != 0");
}

void drop_picked(const Store& store, const Filter& filter, Date before) {
  for (const Result& result : store.results()) {
    if (result.date < before && filter.picks(result)) store.remove(result);
  }
  // Imported rows have no date.
  for (const DeviceFacts& device :
       before == Date::max() ? store.devices() : std::vector<DeviceFacts>{}) {
    for (const AclRow& row : acl_rows(store, device.id)) {
      if (filter.picks(device.id) && filter.picks_id(row.id))
        store.database().run("DELETE FROM acl_rows WHERE device = ? AND id = ?", device.id.text,
                             row.id);
    }
  }
  for (const BinaryEntry& entry : store.binaries()) {
    if (entry.date < before && filter.any_kernel() && filter.picks(entry.device))
      drop(store, entry);
  }
}

}  // namespace

bool shrink(const Store& store, Bytes limit, bool may_remove_results) {
  const Database& database = store.database();
  constexpr std::string_view steps[] = {
      "DELETE FROM binaries WHERE rowid IN (SELECT rowid FROM binaries ORDER BY date, rowid LIMIT "
      "(SELECT count(*) / 100 + 1 FROM binaries))",
      "DELETE FROM landscapes WHERE rowid IN (SELECT rowid FROM landscapes ORDER BY rowid LIMIT "
      "16)",
      "DELETE FROM results WHERE (device, config_id, guards) IN (SELECT device, config_id, guards "
      "FROM results ORDER BY superseded = 0, date LIMIT (SELECT count(*) / 50 + 1 FROM results))"};
  database.script("SAVEPOINT shrinking");
  for (const std::string_view step : std::span(steps).first(may_remove_results ? 3 : 2)) {
    while (used(database) > limit && database.run(step) > 0) {
      if (step == steps[2]) drop_orphans(database);
    }
    if (step == steps[0]) drop_orphans(database);
  }
  const bool fits = used(database) <= limit;
  database.script(fits ? "RELEASE shrinking" : "ROLLBACK TO shrinking; RELEASE shrinking");
  return fits;
}

bool make_room_for_import(const Store& store, Bytes size_before, Bytes limit) {
  if (store.size() <= std::max(size_before, limit)) return false;
  if (!shrink(store, limit, false))
    fail(
        "the store would pass its limit of {}, even without binaries; raise --store-limit. Nothing "
        "was imported",
        format_bytes(limit));
  return true;
}

void prune_to(const Store& store, Bytes limit) {
  if (store.size() <= limit) return;
  Transaction transaction(store.database());
  shrink(store, limit, true);
  transaction.commit();
}

PruneReport prune(const Store& store, const PruneRules& rules) {
  const Database& database = store.database();
  Transaction transaction(database);
  const Bytes size = store.size();
  const PruneReport before = count_rows(database);
  for (const DeviceId& device : rules.devices) {
    for (const char* table : {"results", "binaries", "acl_rows", "records"}) {
      database.run(fmt::format("DELETE FROM {} WHERE device = ?", table), device.text);
    }
    database.run("DELETE FROM devices WHERE id = ?", device.text);
  }
  if (rules.superseded) drop_superseded(store);
  if (rules.before || !rules.filter.any_kernel())
    drop_picked(store, rules.filter, rules.before.value_or(Date::max()));
  drop_orphans(database);
  bool is_over_size = rules.size && !shrink(store, *rules.size, true);
  // Whoever asks for less than an empty store takes wants it emptied.
  if (is_over_size && *rules.size < empty_store) {
    database.script("DELETE FROM binaries; DELETE FROM results");
    drop_orphans(database);
    is_over_size = false;
  }
  const PruneReport after = count_rows(database);
  const PruneReport report{before.results - after.results,
                           before.landscapes - after.landscapes,
                           before.binaries - after.binaries,
                           before.acl_rows - after.acl_rows,
                           size,
                           used(database),
                           is_over_size};
  if (!rules.dry_run) transaction.commit();
  return report;
}

std::vector<DeviceId> stale_devices(const std::vector<DeviceFacts>& stored,
                                    const std::vector<DeviceFacts>& present) {
  std::vector<DeviceId> stale;
  for (const DeviceFacts& old : stored) {
    const auto same_device = [&](const DeviceFacts& now) {
      return now.name == old.name && now.platform == old.platform;
    };
    // Ignore compute units: a sub-device has its own id but the same driver.
    const auto same_driver = [&](DeviceFacts now) {
      now.compute_units = old.compute_units;
      return identify(now) == old.id;
    };
    if (std::ranges::any_of(present, same_device) && std::ranges::none_of(present, same_driver)) {
      stale.push_back(old.id);
    }
  }
  return stale;
}

}  // namespace lwstune
