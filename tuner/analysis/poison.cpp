#include "tuner/analysis/poison.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/source_text.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

constexpr std::string_view marker = "lwstune_found_";

// Names that show one fact: every prefix + stem, alone and with every suffix. The lists are
// separated by spaces.
struct Family {
  Fact fact;
  std::string_view stems;
  std::string_view prefixes{};
  std::string_view suffixes{};
};

constexpr Family families[] = {
    {Fact::reads_group,
     "local_id local_size enqueued_local_size local_linear_id group_id num_groups sub_group_id "
     "sub_group_local_id sub_group_size max_sub_group_size num_sub_groups enqueued_num_sub_groups "
     "sub_group_eq_mask sub_group_ge_mask sub_group_gt_mask sub_group_le_mask sub_group_lt_mask",
     "get_"},
    {Fact::reads_range, "size offset linear_id", "get_global_"},
    {Fact::cooperates,
     "local __local opencl_local __opencl_local__ address_space __address_space__ to_local barrier "
     "mem_fence read_mem_fence write_mem_fence async_work_group_copy async_work_group_strided_copy "
     "async_work_group_copy_2D2D async_work_group_copy_3D3D async_work_group_copy_fence "
     "wait_group_events img_swap_x img_swap_y"},
    {Fact::cooperates,
     "barrier named_barrier all any broadcast reserve_read_pipe reserve_write_pipe "
     "commit_read_pipe "
     "commit_write_pipe",
     "work_group_ sub_group_"},
    {Fact::cooperates, "reduce scan_inclusive scan_exclusive",
     "work_group_ sub_group_ sub_group_non_uniform_ sub_group_clustered_ intel_sub_group_",
     "_add _min _max _mul _and _or _xor _logical_and _logical_or _logical_xor"},
    {Fact::cooperates,
     "elect non_uniform_all non_uniform_any non_uniform_all_equal non_uniform_broadcast "
     "broadcast_first ballot inverse_ballot ballot_bit_extract ballot_bit_count "
     "ballot_inclusive_scan ballot_exclusive_scan ballot_find_lsb ballot_find_msb rotate "
     "clustered_rotate",
     "sub_group_"},
    {Fact::cooperates, "broadcast shuffle shuffle_xor shuffle_up shuffle_down",
     "sub_group_ intel_sub_group_ qcom_sub_group_"},
    {Fact::cooperates,
     "read read_uc read_us read_ui read_ul write write_uc write_us write_ui write_ul",
     "intel_sub_group_block_ intel_sub_group_media_block_", "2 4 8 16"},
    {Fact::uses_atomics, "volatile __volatile __volatile__"},
    {Fact::uses_atomics, "add sub inc dec", "atomic_ atom_"},
    {Fact::uses_atomics, "int uint long ulong", "atomic_"},
    {Fact::uses_atomics, "fetch_add fetch_sub", "atomic_", "_explicit"},
    {Fact::sees_atomic_order, "_Atomic"},
    {Fact::sees_atomic_order, "xchg cmpxchg min max and or xor", "atomic_ atom_"},
    {Fact::sees_atomic_order,
     "work_item_fence init flag float double half size_t intptr_t uintptr_t "
     "ptrdiff_t",
     "atomic_"},
    {Fact::sees_atomic_order,
     "load store exchange compare_exchange_strong compare_exchange_weak "
     "fetch_or fetch_xor fetch_and fetch_min fetch_max flag_test_and_set flag_clear",
     "atomic_", "_explicit"},
    {Fact::has_ordered_effects,
     "printf read_pipe write_pipe reserve_read_pipe reserve_write_pipe enqueue_kernel "
     "enqueue_marker"},
    {Fact::uses_driver_internals, "asm __asm __asm__"}};

// Prefixes of driver and vendor names. Any such name in a source is poisoned, unless it is one of
// the harmless built-ins.
constexpr std::string_view vendor_prefixes =
    "__builtin_ __nv __spirv __sync_ __atomic_ __c11_atomic __opencl_atomic __scoped_atomic __ockl "
    "__pocl __clc __imf _cl_ _Z _local_ _group_ _global_ _num_groups work_group_ sub_group_ "
    "get_sub_group "
    "intel_sub_group intel_work_group intel_get_ intel_convert amd_ arm_get_ arm_matrix qcom_ "
    "clock_read";
constexpr std::string_view harmless_builtins =
    "__builtin_astype __builtin_expect __builtin_assume __builtin_unreachable __builtin_inff "
    "__builtin_huge_valf __builtin_nanf __builtin_convertvector __builtin_shufflevector "
    "__builtin_memcpy __builtin_offsetof __builtin_prefetch work_group_size_hint work_group_size";

bool is_vendors(std::string_view name) {
  static const std::vector<std::string> prefixes = words(vendor_prefixes);
  static const std::vector<std::string> harmless = words(harmless_builtins);
  return std::ranges::any_of(prefixes,
                             [&](const auto& prefix) { return name.starts_with(prefix); }) &&
         std::ranges::count(harmless, name) == 0;
}

bool may_start_vendors(std::string_view piece) {
  static const std::vector<std::string> prefixes = words(vendor_prefixes);
  return is_vendors(piece) || std::ranges::any_of(prefixes, [&](const std::string& prefix) {
           return prefix.starts_with(piece);
         });
}

Forbidden standard_names() {
  Forbidden names;
  for (const Family& family : families) {
    for (const std::string_view prefix : split(family.prefixes, ' ')) {
      for (const std::string& stem : words(family.stems)) {
        const std::string name = std::string(prefix) + stem;
        const Fact fact = contains(name, "sub_group") ? Fact::reads_sub_group : family.fact;
        names.emplace(name, fact);
        for (const std::string& suffix : words(family.suffixes)) names.emplace(name + suffix, fact);
      }
    }
  }
  return names;
}

// A vendor's name may be pasted from pieces, as in NAME##4, and pasting comes before poison. So
// where a text pastes, every pair of its tokens that would make such a name is poisoned too.
void add_vendors_names(const std::vector<std::string_view>& texts, Forbidden& names) {
  Names pieces;
  bool pastes = false;
  for (const std::string_view source : texts) {
    const std::string text = splice_lines(source);
    for (const Token& token : tokenize(text)) {
      pastes = pastes || token.text == "##" || (token.text == "%:" && !token.starts_line);
      if (token.kind == Token::Kind::name || token.kind == Token::Kind::number)
        pieces.emplace(token.text);
    }
  }
  const auto add = [&](const std::string& name) {
    if (is_vendors(name)) names.emplace(name, Fact::uses_driver_internals);
  };
  for (const std::string& first : pieces) {
    add(first);
    if (!pastes || !may_start_vendors(first)) continue;
    for (const std::string& second : pieces) add(first + second);
  }
}

}  // namespace

Forbidden forbidden_names(const std::vector<std::string_view>& texts, const Facts& facts) {
  Forbidden names = standard_names();
  add_vendors_names(texts, names);
  std::erase_if(names, [&](const auto& entry) { return !facts.contains(entry.second); });
  return names;
}

Names tampered_names(const std::vector<std::string_view>& texts, const Forbidden& names) {
  Names found;
  for (const std::string_view source : texts) {
    const std::string text = splice_lines(source);
    std::string_view before;
    bool is_in_directive = false;
    for (const Token& token : tokenize(text)) {
      if (token.starts_line) is_in_directive = token.is_directive();
      const bool is_subject = before == "define" || before == "undef" || before == "defined" ||
                              before.ends_with("ifdef") || before.ends_with("ifndef");
      if (is_in_directive && is_subject && names.contains(token.text)) found.emplace(token.text);
      if (token.text != "(") before = token.text;
    }
  }
  return found;
}

std::string poison(const Names& names, std::string_view parameters) {
  // The pragma puts the name in the build log; the @ is an error even where pragmas are ignored.
  std::string lines;
  for (const std::string& name : names) {
    lines += fmt::format("#undef {0}\n#define {0}{2} _Pragma(\"GCC error \\\"{1}{0}\\\"\") @\n",
                         name, marker, parameters);
  }
  return lines;
}

std::string admit_only_atomic_additions() {
  // The scope is optional, and OpenCL C 1.2 has no variadic macros. So there is an overload with
  // it, which takes a type that only the wide scopes have.
  std::string lines = "typedef struct { int lwstune_scope; } lwstune_wide;\n";
  for (const char* type : {"int", "uint", "long", "ulong"}) {
    for (const char* rest : {"", ", long lwstune_value, int lwstune_order",
                             ", long lwstune_value, int lwstune_order, lwstune_wide lwstune_scope"})
      lines += fmt::format(
          "static __attribute__((overloadable)) void lwstune_add(const __global {}* lwstune_at{}) "
          "{{}}\n",
          type, rest);
    lines += fmt::format("#undef atomic_{0}\n#define atomic_{0} {0}\n", type);
  }
  const auto define = [&](std::string_view name, std::string_view rest) {
    lines +=
        fmt::format("#undef {0}\n#define {0} lwstune_{0}\n#define lwstune_{0}{1}\n", name, rest);
  };
  for (const std::string& name :
       words("atomic_add atomic_sub atom_add atom_sub atomic_fetch_add atomic_fetch_sub"))
    define(name, "(at, value) (value, lwstune_add(at))");
  for (const std::string& name : words("atomic_inc atomic_dec atom_inc atom_dec"))
    define(name, "(at) lwstune_add(at)");
  for (const std::string& name : words("atomic_fetch_add_explicit atomic_fetch_sub_explicit"))
    lines += fmt::format("#undef {0}\n#define {0} lwstune_add\n", name);
  for (const std::string& name : words("device all_svm_devices all_devices"))
    lines += fmt::format(
        "#undef memory_scope_{0}\n#define memory_scope_{0} ((lwstune_wide){{0}})\n", name);
  for (const std::string& name : words("volatile __volatile __volatile__"))
    lines += fmt::format("#undef {0}\n#define {0} const\n", name);
  return lines;
}

std::vector<std::string> names_in_log(std::string_view log) {
  std::vector<std::string> names;
  for (size_t at = 0; (at = log.find(marker)) != std::string_view::npos;) {
    log.remove_prefix(at + marker.size());
    names.emplace_back(log.substr(0, log.find_first_of(" \\\"'\r\n")));
  }
  return names;
}

}  // namespace lwstune
