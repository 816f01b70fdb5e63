#pragma once

#include "store/database/filter.hpp"
#include "store/database/store.hpp"

namespace lwstune {

struct MergeOptions {
  bool binaries = false;
  bool landscapes = true;
  bool trusted = false;  // Also copy results that were tuned with --trust.
  // Sources, the aliases that lead to them, and stored analyses. A later pass would run the first,
  // and believe the others of the user's own kernels, so they need the same trust as binaries.
  bool code = binaries;
  std::optional<Bytes> size_limit{};  // See `make_room_for_import`.
};

struct MergeReport {
  size_t added = 0;
  size_t replaced = 0;
  size_t kept = 0;  // The target's own was at least as well supported.
  size_t trusted_left_out = 0;
  size_t binaries = 0;
  size_t binaries_left_out = 0;
  size_t sources_left_out = 0;
  size_t acl_rows = 0;  // New or changed.
  bool was_pruned = false;
};

// Whether `a` rests on more evidence than `b`.
bool is_better_supported(const Result& a, const Result& b);

// Copies in one transaction. Pending results are left out, since their captures are not copied.
MergeReport merge(const Store& from, const Store& into, const Filter& filter,
                  const MergeOptions& options);

// Writes a new store, which replaces `file` only when it is whole.
MergeReport export_store(const Store& from, const fs::path& file, const Filter& filter,
                         const MergeOptions& options);

}  // namespace lwstune
