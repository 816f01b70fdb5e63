// Stores rows of an Arm Compute Library (ACL) tuner file: local work sizes under ids that the
// caller chose. Returns how many rows are new or changed.
#pragma once

#include "store/database/store.hpp"
#include "store/formats/acl_file.hpp"

namespace lwstune {

// Returns how many rows are new or changed.
size_t put_acl_rows(const Store& store, const DeviceId& device, const std::vector<AclRow>& rows);
std::vector<AclRow> acl_rows(const Store& store, const DeviceId& device);
// The one with this id, or none.
std::vector<AclRow> acl_rows(const Store& store, const DeviceId& device, std::string_view id);
// The stored rows, plus the library's results under caller-chosen ids that an ACL file can hold.
std::vector<AclRow> scheduler_rows(const Store& store, const DeviceId& device);

}  // namespace lwstune
