#include "common/c_library.hpp"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <algorithm>
#include <cstring>

namespace lwstune {

Bytes thread_stack_size() {
  pthread_attr_t attributes;
  size_t size = 0;
  if (pthread_getattr_default_np(&attributes) == 0) {
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
  }
  return {size};
}

std::string signal_text(int signal) {
  const char* text = sigdescr_np(signal);
  return text != nullptr ? text : "signal " + std::to_string(signal);
}

void set_soft_limit(int resource, uint64_t amount) {
  rlimit limits{};
  getrlimit(static_cast<__rlimit_resource_t>(resource), &limits);
  limits.rlim_cur = std::min<rlim_t>(amount, limits.rlim_max);
  setrlimit(static_cast<__rlimit_resource_t>(resource), &limits);
}

void return_free_memory() {
  malloc_trim(0);
}

std::string path_of_handle(void* library) {
  link_map* map = nullptr;
  return dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

bool takes_audit_modules() {
  return strverscmp(gnu_get_libc_version(), "2.35") >= 0;
}

}  // namespace lwstune
