#pragma once

#include <fmt/core.h>

#include <utility>

#include "lwstune/types.hpp"

namespace lwstune {

// The user asked for something that makes no sense, as opposed to something that did not work.
class UsageError : public Error {
 public:
  using Error::Error;
};

template <class Kind = Error, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Kind(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace lwstune
