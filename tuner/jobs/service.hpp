#pragma once

#include <functional>

#include "common/settings.hpp"

namespace lwstune {

struct ServiceOptions {
  Duration retry = std::chrono::seconds(30);  // The first delay after a busy device.
  Duration recheck = std::chrono::hours(1);   // How often --keep's workloads are rechecked.
  bool once = false;                          // Tune what is waiting, and end.
};

// Tunes what hosts capture until a signal asks it to stop. The settings' budget is for each hour.
void serve(const Settings& settings, const ServiceOptions& options,
           const std::function<void(std::string_view)>& log);

}  // namespace lwstune
