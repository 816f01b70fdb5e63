// All that needs glibc's own extensions. A port to another C library replaces c_library.cpp.
#pragma once

#include <string>

#include "common/units.hpp"

namespace lwstune {

// The default stack size of a new thread. CPU drivers keep a work-group's private memory there.
Bytes thread_stack_size();

// Such as "Segmentation fault", in English.
std::string signal_text(int signal);

// Sets a soft RLIMIT_*, as far as the hard one allows. Safe between fork and exec.
void set_soft_limit(int resource, uint64_t amount);

void return_free_memory();

// The file behind what dlopen returned.
std::string path_of_handle(void* library);

// Whether the dynamic linker takes an LD_AUDIT module without slowing every call between libraries.
bool takes_audit_modules();

}  // namespace lwstune
