#pragma once

#include <string_view>

namespace lwstune {

// Whether a library's path has one of the names under which programs look for OpenCL.
constexpr bool is_opencl_name(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path.starts_with("libOpenCL.") || path.starts_with("libOpenCL-") ||
         path.starts_with("libGLES_mali.") || path.starts_with("libmali.") ||
         path.starts_with("libmali-");
}

}  // namespace lwstune
