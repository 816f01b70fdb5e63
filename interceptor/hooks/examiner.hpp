#pragma once

#include "interceptor/capture/capturer.hpp"
#include "interceptor/hooks/records.hpp"
#include "interceptor/hooks/watched.hpp"
#include "interceptor/hooks/watchlist.hpp"

namespace lwstune {

struct ExaminedLaunch {
  const LaunchCall& call;
  const KernelRecord& kernel;
  const KnownDevice& device;
  WatchedKernel& siblings;
  Watched& watched;
  const std::string& scalars;
  Route route;
};

// Records the configuration in the journal, and starts a capture if one is needed and allowed. In a
// pass, captures that weigh far less make way for it.
Capturer::Started examine(const ExaminedLaunch& launch);

// Removes a configuration's capture from the spool, and says why in the journal.
void discard_capture(Watched& watched, Reason why);

}  // namespace lwstune
