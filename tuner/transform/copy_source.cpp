#include "tuner/transform/copy_source.hpp"

#include <fmt/format.h>
#include <cstring>

#include "common/element.hpp"
#include "tuner/transform/unroll.hpp"

namespace lwstune {
namespace {

// Every name has our prefix, since the build options may define any other. The real ids are read
// here, before the macros that redirect them.
constexpr const char* helpers = R"(#pragma clang diagnostic ignored "-Weverything"
#define LWSTUNE_INLINE static inline __attribute__((always_inline))
LWSTUNE_INLINE size_t lwstune_pick(uint4 lwstune_v, uint lwstune_d) {
  return lwstune_d == 0 ? lwstune_v.s0 : lwstune_d == 1 ? lwstune_v.s1 : lwstune_d == 2 ? lwstune_v.s2 : lwstune_v.s3;
}
LWSTUNE_INLINE size_t lwstune_flatten(uint4 lwstune_v, uint4 lwstune_n) {
  return ((size_t)lwstune_v.s2 * lwstune_n.s1 + lwstune_v.s1) * lwstune_n.s0 + lwstune_v.s0;
}
LWSTUNE_INLINE uint lwstune_real_id(uint lwstune_d) { return get_global_id(lwstune_d); }
LWSTUNE_INLINE uint lwstune_real_local_id(uint lwstune_d) { return get_local_id(lwstune_d); }
LWSTUNE_INLINE uint lwstune_real_local_size(uint lwstune_d) { return get_local_size(lwstune_d); }
)";

// A function may not have the attributes of a kernel.
constexpr const char* as_function = R"(#undef kernel
#undef __kernel
#define kernel LWSTUNE_INLINE
#define __kernel LWSTUNE_INLINE
#define reqd_work_group_size(x, y, z)
#define work_group_size_hint(x, y, z)
#define vec_type_hint(type)
)";

std::string vector_of(const Size& size) {
  return fmt::format("((uint4)({}u, {}u, {}u, 1u))", size[0], size[1], size[2]);
}

std::string real_ids(const Size& global) {
  const auto id = [&](unsigned axis) {
    return axis < global.dims() ? fmt::format("lwstune_real_id({})", axis) : "0u";
  };
  return fmt::format("((uint4)({}, {}, {}, 0u))", id(0), id(1), id(2));
}

// In two steps, so that `(get_local_id)(0)` is an error and does not reach the real function.
std::string redirect(std::string_view name, std::string_view parameter, const std::string& value) {
  return fmt::format("#undef {0}\n#define {0} lwstune_{0}\n#define lwstune_{0}({1}) {2}\n", name,
                     parameter, value);
}

std::string redirections(const NDRange& range, const Specialization& copy) {
  if (!copy.has_constant_range && !copy.has_virtual_ids) return {};
  const auto by_axis = [](std::string_view name, const std::string& values) {
    return redirect(name, "lwstune_d", fmt::format("lwstune_pick({}, lwstune_d)", values));
  };
  const std::string global = vector_of(range.global);
  const std::string local = vector_of(range.local);
  std::string lines = by_axis("get_global_size", global);
  if (!range.local.is_null())
    lines += by_axis("get_local_size", local) + by_axis("get_enqueued_local_size", local) +
             by_axis("get_num_groups", global + " / " + local);
  if (!copy.has_virtual_ids) return lines;

  // With several items the ids are a parameter of the original, which no other function can see.
  const std::string ids = copy.items > 1 ? "lwstune_ids" : real_ids(range.global);
  return lines + by_axis("get_global_id", ids) + by_axis("get_local_id", ids + " % " + local) +
         by_axis("get_group_id", ids + " / " + local) +
         redirect("get_global_linear_id", "", fmt::format("lwstune_flatten({}, {})", ids, global)) +
         redirect("get_local_linear_id", "",
                  fmt::format("lwstune_flatten({} % {}, {})", ids, local, local));
}

std::string literal(const std::string& type, const std::string& bytes) {
  const auto vector = vector_type(type);
  const size_t count = vector ? vector->second : 1;
  const size_t step = vector ? size_of(vector->first) : bytes.size();
  std::vector<std::string> parts;
  for (size_t at = 0; at < count; ++at) {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes.data() + at * step, std::min(step, sizeof bits));
    parts.push_back(fmt::format("({}){:#x}UL", vector ? name_of(vector->first) : type, bits));
  }
  return fmt::format("({})({})", type, fmt::join(parts, ", "));
}

// A macro that gives the original one more parameter. A variadic one also suits a list that macros
// make, but NVIDIA refuses it once a version of the language is named.
std::string with_ids_parameter(const OriginalKernel& original) {
  std::vector<std::string> names;
  while (names.size() < original.parameters.size())
    names.push_back(fmt::format("lwstune_p{}", names.size()));
  const std::string list = fmt::format("{}", fmt::join(names, ", "));
  return fmt::format("#define {0}({1}) {0}(uint4 lwstune_ids, {2})\n", original.name,
                     original.names_version ? list : "...",
                     original.names_version ? list : "__VA_ARGS__");
}

// `call` runs the item whose ids are in `lwstune_ids`.
std::string body_of(const std::string& call, const Size& global, const Specialization& copy) {
  if (!copy.has_virtual_ids) return call;
  std::string body = fmt::format("uint4 lwstune_ids = {};\n", real_ids(global));
  for (unsigned axis = 0; axis < global.dims(); ++axis) {
    if (copy.items == 1 || axis != copy.axis)
      body += fmt::format("if (lwstune_ids.s{} >= {}u) return;\n", axis, global[axis]);
  }
  if (copy.items == 1) return body + call;

  const std::string id = fmt::format("lwstune_ids.s{}", copy.axis);
  const std::string step =
      copy.is_interleaved ? fmt::format("lwstune_real_local_size({})", copy.axis) : "1u";
  const std::string lane =
      copy.is_interleaved ? fmt::format("lwstune_real_local_id({})", copy.axis) : "0u";
  body += fmt::format("{0} = ({0} - {1}) * {2}u + {1};\nif ({0} + {3}u * {4} < {5}u) {{\n", id,
                      lane, copy.items, copy.items - 1, step, global[copy.axis]);
  for (uint32_t item = 0; item < copy.items; ++item)
    body += fmt::format("{} {} += {};\n", call, id, step);
  if (!copy.is_interleaved && global[copy.axis] % copy.items == 0) return body + "}";
  return body +
         fmt::format("}} else {{\n_Pragma(\"unroll 1\") for (; {0} < {1}u; {0} += {2}) {3}\n}}", id,
                     global[copy.axis], step, call);
}

}  // namespace

std::string copy_source(const OriginalKernel& original, const Specialization& copy) {
  std::vector<std::string> declared;
  std::vector<std::string> passed;
  if (copy.items > 1) passed.emplace_back("lwstune_ids");
  for (uint32_t index = 0; index < original.parameters.size(); ++index) {
    const Parameter& parameter = original.parameters[index];
    declared.push_back(fmt::format("{} {} {} lwstune_{}", parameter.qualifier, parameter.type,
                                   copy.restricted.contains(index) ? "restrict" : "", index));
    passed.push_back(copy.constants.contains(index)
                         ? literal(parameter.type, copy.constants.at(index))
                         : fmt::format("lwstune_{}", index));
  }
  const Size& local = original.range.local;
  const bool has_one_size = original.keeps_size && !copy.has_virtual_ids && !local.is_null();

  std::string source = helpers + redirections(original.range, copy);
  if (!original.stays_kernel) source += as_function;
  if (copy.items > 1) source += with_ids_parameter(original);
  source +=
      copy.unroll > 0 ? unroll_innermost_loops(original.source, copy.unroll) : original.source;
  source +=
      fmt::format("\n\n#undef {}\n#undef __kernel\n#undef reqd_work_group_size\n#undef restrict\n",
                  original.name);
  if (has_one_size)
    source += fmt::format("__attribute__((reqd_work_group_size({}, {}, {})))\n", local[0], local[1],
                          local[2]);
  return source +
         fmt::format("__kernel void {}({}) {{\n{}\n}}\n", copy_name, fmt::join(declared, ", "),
                     body_of(fmt::format("{}({});", original.name, fmt::join(passed, ", ")),
                             original.range.global, copy));
}

}  // namespace lwstune
