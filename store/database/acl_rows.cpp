#include "store/database/acl_rows.hpp"

#include <set>

#include "common/text.hpp"

namespace lwstune {
namespace {

std::vector<AclRow> read_rows(Statement found) {
  std::vector<AclRow> rows;
  while (found.step()) {
    AclRow row{std::string(found.text())};
    const Size axes{found.count(), found.count(), found.count()};
    if (axes != Size{0, 0, 0}) row.local = axes;
    if (!found.is_empty()) row.wbsm = static_cast<int>(found.integer());
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace

size_t put_acl_rows(const Store& store, const DeviceId& device, const std::vector<AclRow>& rows) {
  size_t changed = 0;
  for (const AclRow& row : rows) {
    const Size local = row.local.is_null() ? Size{0, 0, 0} : row.local;
    changed += store.database().run(
        "INSERT INTO acl_rows VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (device, id) DO UPDATE "
        "SET (x, y, z, wbsm) = (?3, ?4, ?5, ?6) WHERE (x, y, z, wbsm) != (?3, ?4, ?5, ?6)",
        device.text, row.id, local[0], local[1], local[2],
        row.wbsm ? std::to_string(*row.wbsm) : "");
  }
  return changed;
}

std::vector<AclRow> scheduler_rows(const Store& store, const DeviceId& device) {
  std::vector<AclRow> rows = acl_rows(store, device);
  // A library user may have imported ids that would break the file into other rows.
  std::erase_if(rows, [](const AclRow& row) { return !is_acl_id(row.id); });
  std::set<std::string> ids;
  for (const AclRow& row : rows) ids.insert(row.id);
  for (const Result& result : store.results_of_program({})) {
    const std::string& id = result.config_id.text;

    if (result.device == device && result.outcome >= Outcome::baseline_best && is_acl_id(id) &&
        !ids.contains(id))
      rows.push_back({id, with_three_axes(result.candidate.local), result.candidate.batch});
  }
  return rows;
}

std::vector<AclRow> acl_rows(const Store& store, const DeviceId& device) {
  return read_rows(store.database().query(
      "SELECT id, x, y, z, wbsm FROM acl_rows WHERE device = ? ORDER BY rowid", device.text));
}

std::vector<AclRow> acl_rows(const Store& store, const DeviceId& device, std::string_view id) {
  return read_rows(store.database().query(
      "SELECT id, x, y, z, wbsm FROM acl_rows WHERE device = ? AND id = ?", device.text, id));
}

}  // namespace lwstune
