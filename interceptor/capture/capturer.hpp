#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "common/opencl/unfinished.hpp"
#include "common/settings.hpp"
#include "interceptor/capture/snapshot.hpp"
#include "store/spool/spool_usage.hpp"

namespace lwstune {

// Copies the inputs of launches to host memory, within the capture limit, and runs a callback for
// each when its copies are complete. Thread-safe, and never waits for the device.
class Capturer {
 public:
  // Gets the launch with its inputs, or null if a copy failed or the launch itself did.
  using OnCopied = std::function<void(const Launch*)>;

  struct Capture {
    Snapshot snapshot;
    OnCopied on_copied;
    bool is_wanted = true;
  };
  // Frees a capture and its share of the limit. Leaks one that the driver may still be writing to.
  struct Release {
    Capturer* owner = nullptr;
    void operator()(Capture* capture) const noexcept;
  };
  using Started = std::unique_ptr<Capture, Release>;

  // With `uses_spool`, captures waiting on disk in the store's spool count against the limit too.
  Capturer(const Settings& settings, bool uses_spool)
      : settings_(settings), uses_spool_(uses_spool) {}

  // Describes a launch without copying anything. Throws SkipLaunch if it cannot be captured.
  Started describe(const LaunchCall& call, Launch launch,
                   const std::vector<LiveArgument>& arguments);
  // Enqueues the copies, or throws SkipLaunch if they would pass the limit. The caller must then
  // make the launch wait for them (`Snapshot::after_copies`) and pass the capture to `track`.
  void start(Capture& capture, OnCopied on_copied);
  void track(cl_command_queue queue, Started capture, bool was_launched) noexcept;
  // Calls back for the captures whose copies have arrived; see `Unfinished::take`. What a callback
  // throws passes through.
  void collect(bool look_further);

  // Waits a little for copies in flight, which stop counting once they are known to be duplicates.
  // After one wait in vain it never waits again, since the queue may need something of the caller.
  void wait_for_room(cl_command_queue queue, Bytes more);

  // Whether this much more would stay within the capture limit.
  bool has_room(Bytes more);

  // Write to the spool, and count what they add to it. An alias that does not fit is dropped.
  void publish(const fs::path& folder, std::string_view name, const Launch& launch);
  void publish(const Alias& alias);
  // See `Spool::withdraw`.
  void withdraw(const fs::path& folder, std::string_view name = {});

 private:
  const Settings& settings_;
  bool uses_spool_;
  SpoolUsage spool_usage_{Spool(settings_.store)};
  std::atomic<uint64_t> bytes_held_ = 0;
  std::atomic<bool> has_waited_in_vain_ = false;
  std::mutex files_mutex_;  // So that `withdraw` never meets half a workload.
  Unfinished<Started> tracked_;
};

}  // namespace lwstune
