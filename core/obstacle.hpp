#pragma once

#include <string>

#include "core/error.hpp"
#include "core/reason.hpp"

namespace lwstune {

// Ends the work on one launch with a named reason; the message is the detail.
struct Obstacle : Error {
  explicit Obstacle(Reason why, const std::string& detail = {}) : Error(detail), reason(why) {}

  Reason reason;
};

}  // namespace lwstune
