#include "interceptor/capture/host_memory.hpp"

#include <sys/resource.h>
#include <unistd.h>
#include <algorithm>
#include <charconv>
#include <optional>

#include "common/files.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

// A limit that was set for the host is likely to be close to what it needs.
constexpr uint64_t share_of_limit = 8;
constexpr uint64_t share_of_machine = 2;

// The first number after `label`. Nothing if the file, or the number, is not there.
std::optional<uint64_t> number_in(const fs::path& file, std::string_view label = {}) {
  if (access(file.c_str(), R_OK) != 0) return std::nullopt;
  const std::string text = read_file(file);
  const size_t at = text.find(label);
  if (at == std::string::npos) return std::nullopt;
  const std::string_view rest = trimmed(std::string_view(text).substr(at + label.size()));
  uint64_t number = 0;
  return std::from_chars(rest.begin(), rest.end(), number).ec == std::errc{} ? std::optional(number)
                                                                             : std::nullopt;
}

uint64_t spare_under(uint64_t limit, uint64_t used) {
  return (limit - std::min(limit, used)) / share_of_limit;
}

// The process's group in the unified hierarchy, such as "/user.slice/app.scope".
fs::path own_control_group() {
  const std::string groups =
      access("/proc/self/cgroup", R_OK) == 0 ? read_file("/proc/self/cgroup") : "";
  for (const std::string_view line : split(groups, '\n')) {
    if (line.starts_with("0::")) return line.substr(3);
  }
  return "/";
}

}  // namespace

Bytes memory_to_spare() {
  uint64_t spare = UINT64_MAX;
  if (const auto free = number_in("/proc/meminfo", "MemAvailable:"))
    spare = *free * 1024 / share_of_machine;
  for (const auto& [resource, label] :
       {std::pair{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      spare = std::min(
          spare,
          spare_under(limit.rlim_cur, 1024 * number_in("/proc/self/status", label).value_or(0)));
  }
  for (fs::path group = own_control_group();; group = group.parent_path()) {
    const fs::path folder = "/sys/fs/cgroup" / group.relative_path();
    // Only anonymous memory, since the kernel takes cached files back before it kills anything.
    if (const auto limit = number_in(folder / "memory.max"))
      spare = std::min(spare,
                       spare_under(*limit, number_in(folder / "memory.stat", "anon ").value_or(0)));
    if (!group.has_relative_path()) return {spare};
  }
}

}  // namespace lwstune
