// An LD_AUDIT module that hands a program the shim when it loads an OpenCL library without layer
// support, by whatever name or path. It is in every process of the program, so it uses only libc.

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "common/internal_variables.hpp"
#include "common/opencl_names.hpp"
#include "interceptor/loader/shim_names.hpp"

// This module's own ELF header, which the linker names so.
extern "C" const ElfW(Ehdr) own_header __asm__("__ehdr_start");

namespace lwstune {
namespace {

using Path = std::array<char, PATH_MAX>;

// The dynamic linker holds its lock whenever it calls.
Path folder;
Path real;
Path shim;
bool has_bound = false;  // A shim has `real` beneath it.

char* set(Path& path, const char* start, const char* rest = "") {
  std::snprintf(path.data(), path.size(), "%s%s", start != nullptr ? start : "", rest);
  return path.data();
}

// Null for a file that needs no shim, or that the dynamic linker would pass over.
const char* shim_for(const char* path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return nullptr;
  const auto size = static_cast<size_t>(lseek(file, 0, SEEK_END));
  void* bytes =
      size > sizeof own_header ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
  close(file);
  if (bytes == MAP_FAILED) return nullptr;
  const auto has = [&](const char* name) {
    return memmem(bytes, size, name, std::strlen(name)) != nullptr;
  };
  const bool needs_one = static_cast<const ElfW(Ehdr)*>(bytes)->e_machine == own_header.e_machine &&
                         !has("clInitLayer") && has("clGetPlatformIDs");
  const char* name = !needs_one                                              ? nullptr
                     : has("clNewRecordingQCOM") || has("clSetPerfHintQCOM") ? qualcomm_shim
                                                                             : plain_shim;
  munmap(bytes, size);
  return name;
}

bool is_same_file(const char* path, const char* other) {
  struct stat one {};
  struct stat two {};
  return stat(path, &one) == 0 && stat(other, &two) == 0 && one.st_dev == two.st_dev &&
         one.st_ino == two.st_ino;
}

const char* substitute(const char* name, const link_map& asker) {
  if (std::strcmp(name, real_library) == 0)
    return (has_bound = real[0] != '\0') ? real.data() : name;
  // A name without a folder comes again for each folder that is searched. What an OpenCL library
  // loads, such as its ICDs, is its own affair.
  if (folder[0] == '\0' || std::strchr(name, '/') == nullptr || !is_opencl_name(name) ||
      is_opencl_name(asker.l_name))
    return name;
  const bool is_ours = std::strncmp(name, folder.data(), std::strlen(folder.data())) == 0;
  const char* wanted = is_ours ? real.data() : name;
  const char* kind = has_bound && !is_same_file(wanted, real.data()) ? nullptr : shim_for(wanted);
  if (kind == nullptr || access(set(shim, folder.data(), kind), R_OK) != 0) return name;
  if (!is_ours) set(real, name);
  return shim.data();
}

}  // namespace
}  // namespace lwstune

#pragma GCC visibility push(default)
extern "C" {

unsigned la_version(unsigned /*version*/) {
  using namespace lwstune;
  // Copied now, since some programs write their title over the environment.
  set(folder, std::getenv(internal::folder));
  set(real, std::getenv(internal::loader));
  return 1;
}

// NOLINTNEXTLINE(readability-non-const-parameter,readability-inconsistent-declaration-parameter-name)
char* la_objsearch(const char* name, uintptr_t* asker, unsigned /*stage*/) {
  return const_cast<char*>(lwstune::substitute(name, *reinterpret_cast<const link_map*>(*asker)));
}
}
#pragma GCC visibility pop
