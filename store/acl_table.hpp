#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/store.hpp"

namespace lwstune {

constexpr Bytes largest_acl_file{64 << 20};

// One row of an Arm Compute Library tuner file.
struct AclRow {
  std::string id;
  Size local;               // Three axes, or NULL.
  std::optional<int> wbsm;  // The work-group batch size modifier; kept, never applied.

  bool operator==(const AclRow&) const = default;
};

// The first row of an id wins. Throws, naming the line, at the first bad row.
std::vector<AclRow> parse_acl(std::string_view text);
// Without its header line the file suits releases of ACL from before the fifth column.
std::string format_acl(const std::vector<AclRow>& rows, bool header = true);

// Returns how many rows are new or changed.
size_t put_acl_rows(const Store& store, const DeviceId& device, const std::vector<AclRow>& rows);
std::vector<AclRow> acl_rows(const Store& store, const DeviceId& device);
// Those, and what the library has tuned under a scheduler's ids that fit in a row.
std::vector<AclRow> scheduler_rows(const Store& store, const DeviceId& device);

inline Size with_three_axes(const Size& local) {
  return local.is_null() ? local : Size{local[0], local[1], local[2]};
}

}  // namespace lwstune
