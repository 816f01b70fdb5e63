#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/size.hpp"
#include "common/units.hpp"

namespace lwstune {

constexpr Bytes largest_acl_file{64 << 20};

// One row of an Arm Compute Library tuner file.
struct AclRow {
  std::string id;
  Size local;               // Three axes, or NULL.
  std::optional<int> wbsm;  // The work-group batch-size modifier.

  bool operator==(const AclRow&) const = default;
};

// Whether a row can hold the id.
bool is_acl_id(std::string_view id);

// If an id is repeated, its first row wins. Throws, with the line number, at the first bad row.
std::vector<AclRow> parse_acl(std::string_view text);
// With `header` false, writes the four-column format that older Arm Compute Library releases read.
std::string format_acl(const std::vector<AclRow>& rows, bool header = true);

inline Size with_three_axes(const Size& local) {
  return local.is_null() ? local : Size{local[0], local[1], local[2]};
}

}  // namespace lwstune
