// What all of the C interface shares. Each of its functions checks its pointers, calls the C++ one,
// and lets no exception out.
#pragma once

#include <lwstune/lwstune.h>

#include <algorithm>
#include <lwstune/lwstune.hpp>

#include "common/error.hpp"
#include "common/units.hpp"

struct lwstune_tuner : lwstune::Tuner {
  using Tuner::Tuner;
};
struct lwstune_kernel : lwstune::Kernel {};

namespace lwstune {

// Keeps the message of the exception that is being handled, and returns its status.
lwstune_status status_of_exception() noexcept;

// Runs `work` and turns exceptions into statuses. If it returns false, the status is NOT_FOUND.
template <class Work>
lwstune_status guarded(std::initializer_list<const void*> required, const Work& work) noexcept try {
  if (std::ranges::count(required, nullptr) > 0) fail<UsageError>("a required pointer is NULL");
  if constexpr (std::is_void_v<decltype(work())>) {
    work();
    return LWSTUNE_OK;
  } else {
    return work() ? LWSTUNE_OK : LWSTUNE_NOT_FOUND;
  }
} catch (const std::exception&) {
  return status_of_exception();
}

template <class Enum>
Enum enum_of(int64_t value, Enum last, std::string_view what) {
  if (value < 0 || value > static_cast<int>(last)) fail<UsageError>("{} is not a {}", value, what);
  return static_cast<Enum>(value);
}

Size from_c(const lwstune_size& size);
lwstune_size to_c(const Size& size);
Range from_c(const lwstune_range& range);
Terms from_c(const lwstune_terms& given);
std::optional<Space::Tolerance> from_c(const lwstune_tolerance* tolerance);
Waits waits_of(uint32_t count, const cl_event* waits);
Duration budget_of(double seconds);

// From malloc, with a NUL after the bytes.
char* copy_for_caller(const void* bytes, size_t size);

}  // namespace lwstune
