// Reads DT_RPATH and DT_RUNPATH from an ELF executable.
#include "tuner/cli/run_paths.hpp"

#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "common/settings.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

fs::path locate(const std::string& program) {
  if (contains(program, "/")) return program;
  const std::string folders = variable("PATH");
  for (const std::string_view folder : split(folders, ':')) {
    if (fs::path file = fs::path(folder) / program; access(file.c_str(), X_OK) == 0) return file;
  }
  return {};
}

// What lies past the end of the file reads as zeros.
template <class Value>
Value read_at(const Descriptor& file, uint64_t offset) {
  Value value{};
  std::ignore = pread(file.get(), &value, sizeof value, static_cast<off_t>(offset));
  return value;
}

std::vector<ElfW(Phdr)> segments_of(const Descriptor& file) {
  const auto header = read_at<ElfW(Ehdr)>(file, 0);
  std::vector<ElfW(Phdr)> segments;
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
      header.e_phentsize != sizeof(ElfW(Phdr))) {
    return segments;
  }
  for (size_t at = 0; at < header.e_phnum; ++at) {
    segments.push_back(read_at<ElfW(Phdr)>(file, header.e_phoff + at * sizeof(ElfW(Phdr))));
  }
  return segments;
}

std::map<int64_t, uint64_t> dynamic_entries(const Descriptor& file,
                                            const std::vector<ElfW(Phdr)>& segments) {
  std::map<int64_t, uint64_t> entries;
  for (const ElfW(Phdr) & segment : segments) {
    for (size_t at = 0; segment.p_type == PT_DYNAMIC && at < segment.p_filesz;
         at += sizeof(ElfW(Dyn))) {
      const auto entry = read_at<ElfW(Dyn)>(file, segment.p_offset + at);
      if (entry.d_tag == DT_NULL) break;
      entries[entry.d_tag] = entry.d_un.d_val;
    }
  }
  return entries;
}

}  // namespace

RunPaths run_paths_of(const std::string& program) {
  std::error_code missing;
  const fs::path path = fs::canonical(locate(program), missing);
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const auto segments = segments_of(file);
  auto entries = dynamic_entries(file, segments);
  RunPaths paths{.beat_library_path = !entries.contains(DT_RUNPATH)};
  const auto tag = entries.find(paths.beat_library_path ? DT_RPATH : DT_RUNPATH);
  if (tag == entries.end()) return paths;

  const uint64_t address = entries[DT_STRTAB] + tag->second;
  std::array<char, 8192> text{};
  for (const ElfW(Phdr) & segment : segments) {
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz) {
      text = read_at<decltype(text)>(file, address - segment.p_vaddr + segment.p_offset);
    }
  }
  for (const std::string_view entry :
       split({text.data(), strnlen(text.data(), text.size())}, ':')) {
    std::string folder(entry);
    for (const std::string_view origin : {"$ORIGIN", "${ORIGIN}"}) {
      if (folder.starts_with(origin)) folder.replace(0, origin.size(), path.parent_path());
    }
    paths.folders.emplace_back(folder);
  }
  return paths;
}

}  // namespace lwstune
