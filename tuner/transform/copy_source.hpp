#pragma once

#include <string>
#include <vector>

#include "common/kernel_analysis.hpp"
#include "common/size.hpp"
#include "common/specialization.hpp"

namespace lwstune {

// A kernel that is to be copied, with the range that the copy is for.
struct OriginalKernel {
  std::string name;
  std::string source;  // It need have only the functions that the kernel reaches.
  std::vector<Parameter> parameters;
  NDRange range;
  // Otherwise it becomes a plain function, which halves the compile but cannot declare local or
  // constant variables.
  bool stays_kernel = false;
  bool keeps_size = false;     // The copy will only ever get the caller's local work size.
  bool names_version = false;  // Its options have -cl-std.
};

// A source whose kernel `copy_name` calls the original. Macros put the original's work-item
// functions on the ids that it would have had. Where they cannot, as in a called function when
// each work-item does several items, the source does not compile.
std::string copy_source(const OriginalKernel& original, const Specialization& copy);

}  // namespace lwstune
