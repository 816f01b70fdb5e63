#include "common/opencl/library_file.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "common/files.hpp"
#include "common/id.hpp"
#include "common/opencl_names.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

// The GNU build id in an ELF note segment; empty if there is none.
std::string_view build_id(std::string_view notes) {
  const auto padded = [](size_t size) { return (size + 3) & ~size_t{3}; };
  ElfW(Nhdr) note;
  while (notes.size() >= sizeof note) {
    std::memcpy(&note, notes.data(), sizeof note);
    const size_t start = sizeof note + padded(note.n_namesz);
    const size_t end = start + padded(note.n_descsz);
    if (end > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID) return notes.substr(start, note.n_descsz);
    notes.remove_prefix(end);
  }
  return {};
}

struct Query {
  uintptr_t address;
  std::string build;
};

int visit_library(dl_phdr_info* library, size_t /*size*/, void* data) {
  auto& query = *static_cast<Query*>(data);
  bool holds = false;
  size_t loaded = 0;
  std::string_view id;
  for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
    const uintptr_t start = library->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_LOAD) {
      holds = holds || query.address - start < segment.p_memsz;
      loaded += segment.p_filesz;
    } else if (segment.p_type == PT_NOTE && id.empty()) {
      id = build_id({reinterpret_cast<const char*>(start), segment.p_memsz});
    }
  }
  if (holds) query.build = id.empty() ? std::to_string(loaded) : digest(id).substr(0, 12);
  return holds ? 1 : 0;
}

}  // namespace

std::string library_build(const void* address) {
  Query query{reinterpret_cast<uintptr_t>(address), {}};
  dl_iterate_phdr(visit_library, &query);
  return query.build;
}

std::string library_path(const void* address) {
  Dl_info library{};
  if (dladdr(address, &library) == 0 || library.dli_fname == nullptr) return {};
  return fs::absolute(library.dli_fname);
}

bool is_library_loaded(std::string_view part) {
  const auto has_part = [](dl_phdr_info* library, size_t /*size*/, void* data) {
    return contains(library->dlpi_name, *static_cast<std::string_view*>(data)) ? 1 : 0;
  };
  return dl_iterate_phdr(has_part, &part) != 0;
}

std::vector<std::string> loaded_opencl_libraries() {
  std::vector<std::string> paths;
  const auto note = [](dl_phdr_info* library, size_t /*size*/, void* data) {
    static_cast<std::vector<std::string>*>(data)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(note, &paths);
  std::erase_if(paths, [](const std::string& path) { return !is_opencl_name(path); });
  std::stable_partition(paths.begin(), paths.end(),
                        [](const std::string& path) { return contains(path, "/lwstune/shim"); });
  return paths;
}

// No query tells, so this looks for the name of a layer's entry point.
bool takes_layers(const std::string& loader) {
  return contains(read_file(loader), "clInitLayer");
}

}  // namespace lwstune
