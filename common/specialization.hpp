#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace lwstune {

// The name of the kernel in a copy's program.
constexpr const char* copy_name = "lwstune_copy";

// The rewrites that make a copy of a kernel for the arguments and the range that were seen.
// Arguments are given by index. A copy takes the same arguments as the original.
struct Specialization {
  std::set<uint32_t> restricted;              // Pointers that get `restrict`.
  std::map<uint32_t, std::string> constants;  // Integer scalars, with their bytes.
  bool has_constant_range = false;
  // Local and group ids are computed from the global id, so any local work size will do.
  bool has_virtual_ids = false;
  // With virtual ids, each work-item does the work of this many along `axis`: of neighbours, or of
  // items that are a work-group apart.
  uint32_t items = 1;
  uint32_t axis = 0;
  bool is_interleaved = false;
  uint32_t unroll = 0;  // How far innermost loops are unrolled; zero leaves that to the compiler.
  std::set<uint32_t>
      memory;  // Every buffer and image, which a restricted pointer must not overlap.

  auto operator<=>(const Specialization&) const = default;
};

// What must hold of a launch's arguments for a result to apply. A configuration has at most one
// result for each set of guards.
struct Guards {
  std::map<uint32_t, std::string> scalars;  // By argument index, the bytes that it must have.
  std::set<uint32_t> unaliased;             // Arguments whose memory must overlap no other's.
  bool needs_copy = false;                  // Copies must be allowed, and this one must load.

  bool empty() const { return scalars.empty() && unaliased.empty() && !needs_copy; }
  bool operator==(const Guards&) const = default;
};

}  // namespace lwstune
