#pragma once

#include <memory>

#include "interceptor/capture.hpp"

namespace lwstune {

// Launches and copies that the device has yet to finish. They are collected where the host itself
// waits or asks, and never waited for.

// Takes over the event's reference, unless it is the host's.
void await_launch(size_t slot, const LaunchCall& call, const Sent& sent, bool is_hosts);
void await_capture(std::unique_ptr<Capture> capture, bool is_wanted) noexcept;

// Stops at the first that is unfinished, so it is cheap enough for every launch.
void collect_oldest() noexcept;

}  // namespace lwstune
