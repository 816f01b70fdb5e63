#pragma once

#include <memory>

#include "common/opencl/launch_call.hpp"
#include "interceptor/hooks/watchlist.hpp"

namespace lwstune {

// Tracks launches and copies that the device has not finished. Their results are collected during
// the host's own waits, queries and launches; the interceptor never waits for them.

// Adds an enqueued launch to be timed. Retains its event if `is_hosts`, and else takes ownership.
void track_launch(const LaunchTally& tally, const LaunchCall& call, const Sent& sent,
                  bool is_hosts);
// Likewise for a transfer of the host's.
void track_transfer(cl_command_queue queue, cl_event event, bool is_hosts);

// Collects launches and copies up to the first unfinished one; cheap enough for every launch.
void collect_oldest() noexcept;

}  // namespace lwstune
