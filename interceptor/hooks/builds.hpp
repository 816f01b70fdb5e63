#pragma once

#include "interceptor/hooks/records.hpp"

namespace lwstune {

// The build of a program that the host has just linked from sources that it compiled.
std::shared_ptr<const Build> linked_build(cl_program program, ProgramSpec spec);

}  // namespace lwstune
