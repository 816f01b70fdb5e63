#pragma once

#include <deque>

#include "tuner/worker/supervisor.hpp"

namespace lwstune {

// Further workers that only compile. Drivers take one lock around their compiler, so threads would
// not use more cores.
class CompilerPool {
 public:
  // `subject` tells the helpers the device and the folder.
  std::vector<std::optional<Binary>> build(const Subject& subject,
                                           const std::vector<ProgramSpec>& specs, bool may_give_up);

 private:
  std::deque<Supervisor> helpers_;
};

}  // namespace lwstune
