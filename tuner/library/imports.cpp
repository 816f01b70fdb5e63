#include "tuner/library/imports.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>
#include <algorithm>
#include <span>
#include <vector>

#include "common/error.hpp"

namespace lwstune {
namespace {

#if defined(__x86_64__)
constexpr std::array<uint64_t, 3> address_relocations{R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT,
                                                      R_X86_64_64};
#elif defined(__aarch64__)
constexpr std::array<uint64_t, 3> address_relocations{R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT,
                                                      R_AARCH64_ABS64};
#else
constexpr std::array<uint64_t, 0> address_relocations{};
#endif

// A place where an object keeps the address of a function that it imports.
struct Import {
  std::string name;
  uintptr_t slot = 0;
  bool is_read_only = false;
};

uintptr_t page_of(uintptr_t address) {
  return address - address % static_cast<uintptr_t>(getpagesize());
}

int list_imports(dl_phdr_info* object, size_t /*size*/, void* imports) {
  std::map<int64_t, uintptr_t> entries;
  uintptr_t protected_start = 0;
  uintptr_t protected_end = 0;
  for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_GNU_RELRO)
      std::tie(protected_start, protected_end) =
          std::pair(page_of(start), page_of(start + segment.p_memsz));
    if (segment.p_type != PT_DYNAMIC) continue;
    for (const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(start); entry->d_tag != DT_NULL;
         ++entry)
      entries[entry->d_tag] = entry->d_un.d_ptr;
  }
  // Only some dynamic linkers add the object's base to these entries.
  const auto address = [&](int64_t tag) {
    return entries[tag] + (entries[tag] < object->dlpi_addr ? object->dlpi_addr : 0);
  };
  for (const auto& [table, size] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}}) {
    for (const auto& relocation : std::span(reinterpret_cast<const Elf64_Rela*>(address(table)),
                                            entries[size] / sizeof(Elf64_Rela))) {
      if (std::ranges::count(address_relocations, ELF64_R_TYPE(relocation.r_info)) == 0) continue;
      const auto& symbol =
          reinterpret_cast<const ElfW(Sym)*>(address(DT_SYMTAB))[ELF64_R_SYM(relocation.r_info)];
      const std::string_view name =
          reinterpret_cast<const char*>(address(DT_STRTAB)) + symbol.st_name;
      const uintptr_t slot = object->dlpi_addr + relocation.r_offset;
      if (symbol.st_shndx == SHN_UNDEF && name.size() > 2 && name.starts_with("cl") &&
          name[2] <= 'Z')
        static_cast<std::vector<Import>*>(imports)->push_back(
            {std::string(name), slot, slot >= protected_start && slot < protected_end});
    }
  }
  return 0;
}

}  // namespace

void redirect_opencl_imports(void* library) {
  if (address_relocations.empty())
    fail(
        "on this processor, attach needs a loader with layers; start the program with lwstune run");
  std::vector<Import> imports;
  dl_iterate_phdr(list_imports, &imports);
  for (const auto& [name, slot, is_read_only] : imports) {
    void* function = dlsym(library, name.c_str());
    void* page = reinterpret_cast<void*>(page_of(slot));
    if (function == nullptr) continue;
    if (is_read_only && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0)
      fail("cannot redirect {}; start the program with lwstune run", name);
    *reinterpret_cast<void**>(slot) = function;
    if (is_read_only) mprotect(page, 1, PROT_READ);
  }
}

}  // namespace lwstune
