// OpenCL-CLHPP, for the benchmarks that play a program.
#pragma once

#include "common/opencl/cl_headers.hpp"

#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include "common/opencl/devices.hpp"
#include "common/settings.hpp"

namespace lwstune {

// The one that LWSTUNE_DEVICE names.
inline cl::Device chosen_cl_device() {
  open_loader();
  return cl::Device(choose_device(all_devices(), variable("LWSTUNE_DEVICE")).handle, true);
}

}  // namespace lwstune
