#pragma once

#include "core/files.hpp"

namespace lwstune {

// Our own files, found from the running program's path so that an installation can be moved.
struct Installation {
  fs::path worker;
  fs::path layer;
  fs::path shim_folder;      // Holds libOpenCL.so.1.
  fs::path shim_dev_folder;  // Holds libOpenCL.so.
  fs::path corpus;

  // For a program in the installation's bin folder.
  static const Installation& own();

  // A colon-separated list without the paths that lead into the interceptor.
  std::string without_interceptor(std::string_view list) const;
};

}  // namespace lwstune
