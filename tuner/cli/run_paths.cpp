// Reads DT_RPATH and DT_RUNPATH from an ELF executable.
#include "tuner/cli/run_paths.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <gelf.h>
#include <array>
#include <cstring>
#include <memory>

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

// The texts of the dynamic section's run paths, by their tags.
std::map<int64_t, std::string> run_path_entries(const fs::path& program) {
  const Descriptor file(open(program.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file.get(), ELF_C_READ, nullptr),
                                                elf_end);
  std::map<int64_t, std::string> entries;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header{};
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_DYNAMIC) continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Dyn entry{};
    for (int at = 0; gelf_getdyn(data, at, &entry) != nullptr; ++at) {
      if (entry.d_tag != DT_RPATH && entry.d_tag != DT_RUNPATH) continue;
      if (const char* text = elf_strptr(elf.get(), header.sh_link, entry.d_un.d_val))
        entries[entry.d_tag] = text;
    }
  }
  return entries;
}

}  // namespace

RunPaths run_paths_of(const std::string& program) {
  std::error_code missing;
  const fs::path path = fs::canonical(locate(program), missing);
  const auto entries = run_path_entries(path);
  RunPaths paths{.beat_library_path = !entries.contains(DT_RUNPATH)};
  const auto tag = entries.find(paths.beat_library_path ? DT_RPATH : DT_RUNPATH);
  if (tag == entries.end()) return paths;

  for (const std::string_view entry : split(tag->second, ':')) {
    std::string folder(entry);
    for (const std::string_view origin : {"$ORIGIN", "${ORIGIN}"}) {
      if (folder.starts_with(origin)) folder.replace(0, origin.size(), path.parent_path());
    }
    paths.folders.emplace_back(folder);
  }
  return paths;
}

}  // namespace lwstune
