#include "common/opencl/kernel_ids.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "common/flatten.hpp"
#include "common/opencl/origin.hpp"
#include "common/own_parts.hpp"

namespace lwstune {

KernelIds::KernelIds(const ProgramSpec& program, const Identity& identity,
                     std::vector<std::string> macros)
    : program_(identity.id), old_program_(identity.old_id) {
  if (program.kind != CodeKind::source || program.linking || !identity.unpinned.empty() ||
      identity.uses_paths)
    return;
  Hasher hasher;
  hasher.add(without_include_folders(program.options));
  for (const auto& [name, value] : compiler_variables()) hasher.add(name).add(value);
  const auto id_of = [options = hasher.finish()](const std::string& source) {
    return KernelId{fmt::format("{}-{:.16}", source, options)};
  };

  const std::string options = all_options(program);
  std::optional<std::string> text = flatten(program.code, identity.headers);
  if (!text || uses_name(options, {"__LINE__", "__COUNTER__"})) return;
  std::ranges::move(defined_macros(options), std::back_inserter(macros));
  whole_ = id_of(digest_of_tokens(*text));
  const std::optional<Outline> outline =
      may_be_cpp(options) ? std::nullopt : Outline::read(std::move(*text), macros);
  if (!outline) return;
  OwnParts parts(*outline);
  for (const std::string& kernel : outline->kernels()) {
    if (const std::string part = parts.digest_of(kernel); !part.empty()) own_[kernel] = id_of(part);
  }
}

CodeIds KernelIds::of(std::string_view kernel) const {
  const auto found = own_.find(kernel);
  return {program_, found != own_.end() ? found->second : whole_, old_program_};
}

std::vector<KernelId> KernelIds::all(std::string_view only) const {
  if (whole_.empty()) return {};
  if (!only.empty()) return {of(only).kernel};
  std::vector<KernelId> ids{whole_};
  for (const auto& [name, id] : own_) ids.push_back(id);
  return ids;
}

}  // namespace lwstune
