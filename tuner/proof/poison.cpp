#include "tuner/proof/poison.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "runtime/source_text.hpp"

namespace lwstune {
namespace {

constexpr std::string_view marker = "lwstune_found_";

// Printing, pipes and enqueueing are here because their order follows the groups'.
constexpr std::string_view plain_names =
    "get_local_id get_local_size get_enqueued_local_size get_local_linear_id get_group_id "
    "get_num_groups get_sub_group_id get_sub_group_local_id get_sub_group_size "
    "get_max_sub_group_size get_num_sub_groups get_enqueued_num_sub_groups get_sub_group_eq_mask "
    "get_sub_group_ge_mask get_sub_group_gt_mask get_sub_group_le_mask get_sub_group_lt_mask "
    "local __local opencl_local __opencl_local__ address_space __address_space__ to_local barrier "
    "mem_fence read_mem_fence write_mem_fence async_work_group_copy async_work_group_strided_copy "
    "async_work_group_copy_2D2D async_work_group_copy_3D3D wait_group_events volatile __volatile "
    "__volatile__ asm __asm __asm__ _Atomic printf read_pipe write_pipe reserve_read_pipe "
    "reserve_write_pipe enqueue_kernel enqueue_marker atomic_work_item_fence atomic_init "
    "atomic_flag atomic_int atomic_uint atomic_long atomic_ulong atomic_float atomic_double "
    "atomic_half atomic_size_t atomic_intptr_t atomic_uintptr_t atomic_ptrdiff_t";

struct Family {
  std::string_view prefixes;
  std::string_view stems;
  std::string_view suffixes;  // Besides none.
};

constexpr Family families[] = {
    {"atomic_ atom_", "add sub xchg inc dec cmpxchg min max and or xor", ""},
    {"atomic_",
     "load store exchange compare_exchange_strong compare_exchange_weak fetch_add fetch_sub "
     "fetch_or fetch_xor fetch_and fetch_min fetch_max flag_test_and_set flag_clear",
     "_explicit"},
    {"work_group_ sub_group_",
     "barrier all any broadcast reserve_read_pipe reserve_write_pipe commit_read_pipe "
     "commit_write_pipe",
     ""},
    {"work_group_ sub_group_ sub_group_non_uniform_ sub_group_clustered_",
     "reduce scan_inclusive scan_exclusive",
     "_add _min _max _mul _and _or _xor _logical_and _logical_or _logical_xor"},
    {"sub_group_",
     "elect non_uniform_all non_uniform_any non_uniform_all_equal non_uniform_broadcast "
     "broadcast_first ballot inverse_ballot ballot_bit_extract ballot_bit_count "
     "ballot_inclusive_scan ballot_exclusive_scan ballot_find_lsb ballot_find_msb rotate "
     "clustered_rotate",
     ""},
    {"sub_group_ intel_sub_group_", "shuffle", "_xor _up _down"},
    {"intel_sub_group_block_", "read write", "2 4 8 _us _us2 _us4 _us8 _uc _ui _ul"}};

// Names that start so reach into a driver, and are poisoned wherever they are spelt out.
constexpr std::string_view vendor_prefixes =
    "__builtin_ __nv __spirv __sync_ __atomic_ __c11_atomic __opencl_atomic __scoped_atomic __ockl "
    "__pocl __clc __imf _cl_ _Z _local_ _group_ _global_ _num_groups work_group_ sub_group_ "
    "get_sub_group "
    "intel_sub_group intel_work_group intel_get_ intel_convert amd_ arm_get_ arm_matrix qcom_ "
    "clock_read";
constexpr std::string_view harmless_builtins =
    "__builtin_astype __builtin_expect __builtin_assume __builtin_unreachable __builtin_inff "
    "__builtin_huge_valf __builtin_nanf __builtin_convertvector __builtin_shufflevector "
    "__builtin_memcpy __builtin_offsetof __builtin_prefetch";

bool is_vendors(std::string_view name) {
  static const std::vector<std::string> prefixes = words(vendor_prefixes);
  static const std::vector<std::string> harmless = words(harmless_builtins);
  return std::ranges::any_of(prefixes,
                             [&](const auto& prefix) { return name.starts_with(prefix); }) &&
         std::ranges::count(harmless, name) == 0;
}

Names standard_names() {
  const std::vector<std::string> plain = words(plain_names);
  Names names(plain.begin(), plain.end());
  for (const Family& family : families) {
    for (const std::string& prefix : words(family.prefixes)) {
      for (const std::string& stem : words(family.stems)) {
        names.insert(prefix + stem);
        for (const std::string& suffix : words(family.suffixes))
          names.insert(prefix + stem + suffix);
      }
    }
  }
  return names;
}

}  // namespace

Names group_names(const std::vector<std::string_view>& texts) {
  Names names = standard_names();
  for (std::string_view source : texts) {
    const std::string text = splice_lines(source);
    for (const Token& token : tokenize(text)) {
      if (token.kind == Token::Kind::name && is_vendors(token.text)) names.emplace(token.text);
    }
  }
  return names;
}

std::string tampered_name(const std::vector<std::string_view>& texts, const Names& names) {
  for (const std::string_view source : texts) {
    const std::string text = splice_lines(source);
    std::string_view before;
    bool is_in_directive = false;
    for (const Token& token : tokenize(text)) {
      if (token.starts_line) is_in_directive = token.is_directive();
      const bool is_subject = before == "define" || before == "undef" || before == "defined" ||
                              before.ends_with("ifdef") || before.ends_with("ifndef");
      if (is_in_directive && is_subject && names.contains(token.text))
        return std::string(token.text);
      if (token.text != "(") before = token.text;
    }
  }
  return {};
}

std::string poison(const Names& names, std::string_view parameters) {
  // The pragma names the culprit in the log; the @ is an error even where pragmas are ignored.
  std::string lines;
  for (const std::string& name : names) {
    lines += fmt::format("#undef {0}\n#define {0}{2} _Pragma(\"GCC error \\\"{1}{0}\\\"\") @\n",
                         name, marker, parameters);
  }
  return lines;
}

std::string name_in_log(std::string_view log) {
  const size_t at = log.find(marker);
  if (at == std::string_view::npos) return {};
  const std::string_view rest = log.substr(at + marker.size());
  return std::string(rest.substr(0, rest.find_first_of(" \\\"'\r\n")));
}

}  // namespace lwstune
