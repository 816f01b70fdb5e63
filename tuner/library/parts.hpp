#pragma once

#include "tuner/library/dispatcher.hpp"
#include "tuner/library/jobs.hpp"

namespace lwstune {

struct Tuner::Parts {
  Parts(cl_context context, cl_device_id device, Options options)
      : cache(context, device, std::move(options)) {}

  Cache cache;
  Programs programs{cache};
  Registry registry{cache, programs};
  Sweeper sweeper{cache};
  Advisor advisor{cache, registry, sweeper};
  Dispatcher dispatcher{cache, registry, advisor};
  Jobs jobs{cache, sweeper};
};

}  // namespace lwstune
