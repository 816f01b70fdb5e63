#pragma once

#include <exception>
#include <mutex>
#include <string_view>

#include "common/device.hpp"
#include "common/opencl/opencl.hpp"
#include "common/settings.hpp"
#include "common/state_mutex.hpp"
#include "interceptor/capture/capturer.hpp"
#include "store/spool/journal.hpp"
#include "store/spool/spool.hpp"

namespace lwstune {

// The interceptor's per-process state. Hosts may call OpenCL after static destructors have run, so
// no interceptor state is ever destroyed.

struct Session {
  Mode mode = Mode::off;
  Settings settings;
  PassFolder pass;   // Where the journal of launches and the captures go, if anywhere.
  PassFolder stats;  // Where the hit and miss counts go, if anywhere.

  bool times() const { return mode != Mode::run; }
  bool captures() const { return mode == Mode::tune || mode == Mode::capture; }
  // With `tune --keep`, even configurations that already have a result are captured.
  bool keeps() const { return mode == Mode::tune && !settings.keep.empty(); }
  bool traces() const { return mode == Mode::profile || mode == Mode::profile_untuned; }
};

Mode start_session();
const Session& session();
Capturer& capturer();

// This process's log of launches. Null if none is wanted, if it could not be created, or in a child
// forked after its creation.
JournalWriter* journal() noexcept;
// Likewise, for the counts of `run --stats`.
JournalWriter* stats_journal() noexcept;

// Held by the store watcher thread while it reads, so that fork() never copies a read in progress.
std::mutex& fork_guard();

// Only the first warning of a process is printed.
void warn(std::string_view trouble) noexcept;

// Runs the interceptor's own work. An exception becomes a warning and `false`, so that the hook can
// go on with the host's original call.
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

const KnownDevice& known_device(cl_device_id device);

}  // namespace lwstune
