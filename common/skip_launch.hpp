#pragma once

#include <string>

#include "common/error.hpp"
#include "common/reason.hpp"

namespace lwstune {

// Thrown to stop tuning one launch. The message gives the detail behind `reason`.
struct SkipLaunch : Error {
  explicit SkipLaunch(Reason why, const std::string& detail = {}) : Error(detail), reason(why) {}

  Reason reason;
};

}  // namespace lwstune
