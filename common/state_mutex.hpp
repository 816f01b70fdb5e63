#pragma once

#include <mutex>

namespace lwstune {

// The one lock for the records that are kept about a process's OpenCL objects and launches. It is
// never held over a driver call or a file access, so the interceptor can take it around a fork.
inline std::mutex& state_mutex() {
  static constinit std::mutex mutex;
  return mutex;
}

}  // namespace lwstune
