#pragma once

#include <vector>

#include "tuner/measure/workbench.hpp"

namespace lwstune {

// A kernel with its arguments set, on memory that nobody else uses.
struct Stage {
  Handle<cl_kernel> kernel;
  Size global;
  Size baseline;
  Size offset;
  Fit fit = Fit::exact;
  std::vector<Region> regions;
  std::vector<Handle<cl_mem>> memory;  // The regions, and sub-buffers of them.
  std::vector<Handle<cl_sampler>> samplers;

  bool splits(const Size& local) const {
    return fit == Fit::exact && !local.is_null() && local != baseline && !divides(local, global);
  }
};

// Throws Obstacle if there is no such kernel.
Handle<cl_kernel> make_kernel(cl_program program, const std::string& name);

// Allocates and fills a launch's memory. Throws Obstacle if the launch does not fit its kernel.
Stage set_stage(const Workbench& bench, cl_program program, const Launch& launch);
// Puts another variant of the launch on the same memory.
void restage(const Workbench& bench, Stage& stage, cl_program program, const Launch& launch);

}  // namespace lwstune
