// muParser loads libgomp, which under OMP_PROC_BIND pins a process to one core as it starts. Hosts
// and a CPU driver's threads would inherit that, so each of our programs undoes it.
#include <sched.h>

#include <array>

namespace {

std::array<cpu_set_t, 8> given;  // For as many cores as Linux takes.

void remember() {
  sched_getaffinity(0, sizeof given, given.data());
}

// Runs before any library's constructor.
[[gnu::used, gnu::section(".preinit_array")]] void (*const first)() = remember;

[[gnu::constructor]] void restore() {
  sched_setaffinity(0, sizeof given, given.data());
}

}  // namespace
