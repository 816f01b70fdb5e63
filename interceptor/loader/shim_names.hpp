#pragma once

namespace lwstune {

// The shim depends on a library of this name, so that a symbol which the shim lacks is looked for
// there. The audit module puts the real library in its place; without that it is an empty one.
constexpr const char* real_library = "liblwstune-real.so";

constexpr const char* plain_shim = "/shim/libOpenCL.so.1";
// This one has Qualcomm's functions too. Programs take those as a sign that the driver has them.
constexpr const char* qualcomm_shim = "/shim/libOpenCL-qcom.so";

}  // namespace lwstune
