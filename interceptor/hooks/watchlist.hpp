#pragma once

#include "interceptor/capture/capturer.hpp"
#include "interceptor/hooks/records.hpp"

namespace lwstune {

struct CapturedSample;
struct Watched;
struct WatchedKernel;

// Where a launch's time is added.
struct LaunchTally {
  Watched* watched = nullptr;  // Null if the launch is not listed.
  size_t slot = 0;
  CapturedSample* sample = nullptr;
  bool is_exact = false;  // The launch has the sample's scalars.
};

struct LaunchObservation {
  LaunchTally tally;
  WatchedKernel* siblings = nullptr;
  std::string scalars;
  bool was_examined = false;
  Capturer::Started capture;  // Its copies are already in the queue.
};

// How a launch reaches the device.
enum class Route : uint8_t { queue, recording, recording_without_input };

// Adds a launch's configuration to the journal if it is new, and starts a capture if one is due.
LaunchObservation observe_launch(const LaunchCall& call, const KernelRecord& kernel,
                                 const QueueRecord& queue, Route route = Route::queue);
// One of these two must follow, once the driver has taken or refused the launch.
LaunchTally count_launch(const LaunchObservation& observation);
void retract(const LaunchObservation& observation);

void add_time(const LaunchTally& tally, uint64_t queue, const Stamps& stamps);

}  // namespace lwstune
