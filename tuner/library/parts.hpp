#pragma once

#include "tuner/library/dispatcher.hpp"
#include "tuner/library/jobs.hpp"
#include "tuner/library/operations.hpp"

namespace lwstune {

// The private implementation of Tuner. Each member may refer to those above it.
struct Tuner::Parts {
  Parts(cl_context context, cl_device_id device, Options options, cl_command_queue queue)
      : state(context, device, std::move(options), queue) {}

  TunerState state;
  Programs programs{state};
  Registry registry{state, programs};
  SearchRunner searches{state, programs};
  PlanResolver resolver{state, registry, searches};
  Dispatcher dispatcher{state, registry, resolver};
  Jobs jobs{state, searches};
  Operations operations{state, searches, resolver};
};

}  // namespace lwstune
