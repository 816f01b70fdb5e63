#pragma once

#include <string_view>

namespace lwstune {

// A library that keeps compiled programs itself, which hides their sources. Its cache is switched
// off in a pass, and wherever a store serves the binaries in its place.
struct OwnCache {
  std::string_view name;
  std::string_view files;  // Parts of the paths of its shared objects, with spaces between.
  const char* variable;
  const char* value;
};

constexpr OwnCache own_caches[] = {
    {"pyopencl", "/pyopencl/_cl", "PYOPENCL_NO_CACHE", "1"},
    {"OpenCV", "/libopencv_ /cv2", "OPENCV_OPENCL_CACHE_ENABLE", "0"}};

}  // namespace lwstune
