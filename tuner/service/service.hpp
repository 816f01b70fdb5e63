#pragma once

#include <functional>

#include "core/settings.hpp"

namespace lwstune {

struct Manners {
  double duty = 0.25;                         // The share of the time in which it may tune.
  Duration retry = std::chrono::seconds(30);  // After a busy device.
  Duration recheck = std::chrono::hours(1);   // Whether the driver still suits the kept workloads.
};

// Tunes what hosts capture until a signal asks it to stop. The settings' budget is for each hour.
void serve(const Settings& settings, const Manners& manners,
           const std::function<void(std::string_view)>& log);

}  // namespace lwstune
