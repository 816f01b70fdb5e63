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
  PassFolder pass;  // Empty when nobody reads a journal.
};

Mode start_session();
const Session& session();

// Null when nobody reads one, it could not be made, or this is a forked copy of its process.
JournalWriter* journal() noexcept;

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

// Where a capture made in this process comes from.
Provenance provenance(const KnownDevice& device, const ProgramId& program);

}  // namespace lwstune
