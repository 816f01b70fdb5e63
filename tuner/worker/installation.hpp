#pragma once

#include "common/files.hpp"

namespace lwstune {

// lwstune's installed files, found from the executable's path so that an installation can be moved.
struct Installation {
  fs::path worker;
  fs::path layer;
  fs::path shim_folder;      // Holds libOpenCL.so.1.
  fs::path shim_dev_folder;  // Holds libOpenCL.so.
  fs::path corpus;
  fs::path command;
  fs::path audit;

  // That of the running `lwstune` command, or of the library that this code is in.
  static const Installation& own();

  // A colon-separated list without the paths that lead into the interceptor.
  std::string without_interceptor(std::string_view list) const;
};

}  // namespace lwstune
