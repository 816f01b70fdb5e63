#pragma once

#include <fmt/core.h>

#include <utility>

#include "lwstune/types.hpp"

namespace lwstune {

// A bad option or setting from the user, as opposed to an operation that failed.
class UsageError : public Error {
 public:
  using Error::Error;
};

template <class Kind = Error, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Kind(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace lwstune
