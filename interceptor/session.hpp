#pragma once

#include <exception>
#include <mutex>
#include <string_view>

#include "core/device.hpp"
#include "core/settings.hpp"
#include "runtime/opencl.hpp"
#include "store/journal.hpp"
#include "store/spool.hpp"

namespace lwstune {

// What the interceptor knows of its process. Hosts call OpenCL after static destructors have run,
// so no state of the interceptor is ever destroyed.

struct Session {
  Mode mode = Mode::off;
  Settings settings;
  PassFolder pass;   // Empty when nobody reads a journal.
  PassFolder stats;  // Where the counts go, if anywhere.

  bool times() const { return mode != Mode::run; }
  bool captures() const { return mode == Mode::tune || mode == Mode::capture; }
  // Then even what the store has settled is captured.
  bool keeps() const { return mode == Mode::tune && !settings.keep.empty(); }
  bool traces() const { return mode == Mode::profile || mode == Mode::profile_untuned; }
};

Mode start_session();
const Session& session();

// Null when nobody reads one, it could not be made, or this is a forked copy of its process.
JournalWriter* journal() noexcept;
// Likewise, for the counts of `run --stats`.
JournalWriter* tally() noexcept;

// Held by our own thread while it works, so that no fork copies that work half done.
std::mutex& fork_guard();

// The one lock for bookkeeping. It is never held over a driver call or file access, and a launch
// under `run` never takes it.
std::mutex& books();

// Only the first warning of a process is printed.
void warn(std::string_view trouble) noexcept;

// The one way back to the original call: trouble of our own becomes a warning and `false`.
template <class Work>
bool attempt(const Work& work) noexcept {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    warn(error.what());
    return false;
  }
}

struct KnownDevice {
  DeviceFacts facts;
  uint64_t tag = 0;
};

// Stands for a device id where text would be too slow.
uint64_t device_tag(std::string_view id);
const KnownDevice& known_device(cl_device_id device);

}  // namespace lwstune
