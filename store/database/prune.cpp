#include "store/database/prune.hpp"

#include <algorithm>

namespace lwstune {
namespace {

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
  return {count("results"), count("landscapes"), count("binaries")};
}

void drop_orphans(const Database& database) {
  database.script(R"(
    DELETE FROM landscapes WHERE (device, config_id, guards) NOT IN
      (SELECT device, config_id, guards FROM results);
    DELETE FROM sources WHERE program NOT IN
      (SELECT program FROM results UNION SELECT program FROM binaries);
    DELETE FROM aliases WHERE program NOT IN (SELECT program FROM sources);
    DELETE FROM records WHERE kind = 'proof'
      AND substr(name, 1, instr(name, '/') - 1) NOT IN (SELECT program FROM results);
    DELETE FROM records WHERE kind = 'trial' AND name NOT IN (SELECT command FROM results);)");
}

void drop_picked(const Store& store, const Filter& filter, Date before) {
  for (const Result& result : store.results()) {
    if (result.date < before && filter.picks(result))
      store.database().run("DELETE FROM results WHERE device = ? AND config_id = ? AND guards = ?",
                           result.device.text, result.config_id.text, guards_text(result.guards));
  }
  for (const BinaryEntry& entry : store.binaries()) {
    if (entry.date < before && filter.any_kernel() && filter.picks(entry.device))
      store.database().run("DELETE FROM binaries WHERE device = ? AND program = ?",
                           entry.device.text, entry.program.text);
  }
}

void shrink(const Database& database, Bytes limit) {
  constexpr std::string_view steps[] = {
      "DELETE FROM binaries WHERE rowid = (SELECT rowid FROM binaries ORDER BY date, rowid LIMIT "
      "1)",
      "DELETE FROM landscapes WHERE rowid IN (SELECT rowid FROM landscapes ORDER BY rowid LIMIT "
      "16)",
      "DELETE FROM results WHERE (device, config_id) IN (SELECT device, config_id FROM results "
      "ORDER BY date LIMIT (SELECT count(*) / 50 + 1 FROM results))"};
  for (const std::string_view step : steps) {
    while (used(database) > limit && database.run(step) > 0) {
      if (step == steps[2]) drop_orphans(database);
    }
  }
}

}  // namespace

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
  if (rules.before || !rules.filter.any_kernel())
    drop_picked(store, rules.filter, rules.before.value_or(Date::max()));
  drop_orphans(database);
  if (rules.size) shrink(database, *rules.size);
  const PruneReport after = count_rows(database);
  const PruneReport report{before.results - after.results, before.landscapes - after.landscapes,
                           before.binaries - after.binaries, size, used(database)};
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
